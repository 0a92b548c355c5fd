package sftp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"sluice/internal/sftptest"
	"sluice/internal/sourcetest"
	"sluice/shared/job"
)

// BenchmarkDownload takes turns with OpenSSH's sftp at logging in to OpenSSH's server and
// fetching a file, over a round trip of 50 ms. It needs sshd and sftp.
func BenchmarkDownload(b *testing.B) {
	server := sftptest.StartOpenSSH(b)
	distant := server.Delayed(b, 50*time.Millisecond)
	for _, megabytes := range []int{1, 20, 200} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			sourcetest.Folder(server.Root).Put(b, "in/a.csv", sourcetest.Noise(megabytes*1e6))
			timed := func(download func(*testing.B, *sftptest.Server, job.Credentials, string)) float64 {
				target, start := filepath.Join(b.TempDir(), "copy"), time.Now()
				download(b, server, distant, target)
				seconds := time.Since(start).Seconds()
				info, err := os.Stat(target)
				if err != nil || info.Size() != int64(megabytes*1e6) {
					b.Fatalf("the copy is %v, %v", info, err)
				}
				must(b, os.Remove(target))
				return seconds
			}
			var ours, theirs float64
			for b.Loop() {
				ours += timed(withSluice)
				theirs += timed(withOpenSSH)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(megabytes*b.N)/ours, "sluice-MB/s")
			b.ReportMetric(float64(megabytes*b.N)/theirs, "openssh-MB/s")
			b.ReportMetric(100*theirs/ours, "%-of-openssh")
		})
	}
}

func withSluice(b *testing.B, server *sftptest.Server, at job.Credentials, target string) {
	s, err := Dial(b.Context(), at, server.Secrets)
	must(b, err)
	defer s.Close()
	into, err := os.Create(target)
	must(b, err)
	defer into.Close()
	must(b, s.Fetch(b.Context(), sourcetest.Only(b, s, "in"), into))
}

func withOpenSSH(b *testing.B, server *sftptest.Server, at job.Credentials, target string) {
	key, knownHosts := target+".key", target+".known_hosts"
	must(b, os.WriteFile(key, []byte(server.Secrets.SSHKey), 0o600))
	must(b, os.WriteFile(knownHosts, fmt.Appendf(nil, "[%s]:%d %s", at.Host, at.Port, ssh.MarshalAuthorizedKey(server.HostKeys[0])), 0o600))
	output, err := exec.CommandContext(b.Context(), "sftp", "-q", "-F", "none", "-i", key, "-P", strconv.Itoa(at.Port),
		"-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "UserKnownHostsFile="+knownHosts,
		at.Username+"@"+at.Host+":in/a.csv", target).CombinedOutput()
	if err != nil {
		b.Fatalf("sftp: %v: %s", err, output)
	}
}

// BenchmarkList lists a folder of 50,000 files on OpenSSH's server.
func BenchmarkList(b *testing.B) {
	const count = 50_000
	server := sftptest.StartOpenSSH(b)
	for i := range count {
		must(b, os.WriteFile(filepath.Join(server.Root, fmt.Sprintf("orders-%d.csv", i)), nil, 0o600))
	}
	s := dial(b, server)
	for b.Loop() {
		files, err := s.List(b.Context(), "*.csv")
		if err != nil || len(files) != count {
			b.Fatalf("%d files, %v", len(files), err)
		}
	}
}
