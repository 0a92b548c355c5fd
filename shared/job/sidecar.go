package job

import (
	"path"
	"slices"
	"strings"

	"sluice/shared/source"
)

// A sidecar is a small file that a sender puts beside a data file: a marker that it is complete, or its checksum.

func (m *Method) sidecarSuffixes() []string {
	return slices.DeleteFunc([]string{m.ReadySuffix, m.ChecksumSuffix}, func(suffix string) bool { return suffix == "" })
}

// IsSidecar reports whether the file's name ends in the method's ready_suffix or checksum_suffix.
func (m *Method) IsSidecar(filePath string) bool {
	return slices.ContainsFunc(m.sidecarSuffixes(), func(suffix string) bool { return strings.HasSuffix(filePath, suffix) })
}

// SidecarPaths returns where a file's sidecar with that suffix may be: a.csv.done, or else a.done.
func SidecarPaths(filePath, suffix string) []string {
	folder, name := path.Split(filePath)
	return slices.Compact([]string{filePath + suffix, strings.TrimSuffix(filePath, path.Ext(name)) + suffix, folder + stem(name) + suffix})
}

// SidecarPatterns returns what to list, beside the method's path, to see its sidecars. A path such as in/*.csv would hide them.
func (m *Method) SidecarPatterns() []string {
	folder, _ := path.Split(m.Path)
	if !strings.Contains(path.Base(m.Path), "*") {
		return nil
	}
	var patterns []string
	for _, suffix := range m.sidecarSuffixes() {
		patterns = append(patterns, folder+"*"+suffix)
	}
	return patterns
}

// watchesSidecar reports whether the file is a sidecar where the method looks for them.
func (m *Method) watchesSidecar(filePath string) bool {
	isListed := func(pattern string) bool { return source.Match(pattern, filePath) }
	return m.IsSidecar(filePath) && (isListed(m.Path) || slices.ContainsFunc(m.SidecarPatterns(), isListed))
}

func (p *problems) checkSidecars(at settingPath, m *Method) {
	for name, suffix := range map[string]string{"ready_suffix": m.ReadySuffix, "checksum_suffix": m.ChecksumSuffix} {
		switch {
		case suffix == "":
		case strings.ContainsAny(suffix, "/*"):
			p.addf(at.key(name), "%q is not a file name suffix; give one such as .done or .sha256", suffix)
		case m.Format == Listing:
			p.addf(at.key(name), "does not apply to a listing; remove it")
		}
	}
	if m.ReadySuffix != "" && m.ReadySuffix == m.ChecksumSuffix {
		p.addf(at.key("ready_suffix"), "is the same as checksum_suffix, which also waits for its file; remove it")
	}
}
