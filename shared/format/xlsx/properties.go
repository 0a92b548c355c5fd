package xlsx

import (
	"context"
	"slices"
	"strings"

	"sluice/shared/format/internal/xmlscan"
	"sluice/shared/record"
)

// The rest of docProps/app.xml describes the program, not the data.
var extendedProperties = []string{"Company", "Manager"}

// readProperties returns the properties that have a value. A custom one yields to a standard one of its name.
func readProperties(ctx context.Context, p parts, top relations) ([]record.Field, error) {
	var fields []record.Field
	taken := map[string]bool{"": true}
	add := func(s *xmlscan.Scanner, name string, value record.Value) {
		if value.Text != "" && !taken[name] {
			taken[name] = true
			fields = keep(s, fields, record.Field{Name: name, Value: value})
		}
	}
	standard := func(s *xmlscan.Scanner) {
		name := s.Name
		add(s, name, record.StringOf(strings.TrimSpace(s.Content())))
	}
	extended := func(s *xmlscan.Scanner) {
		if !slices.Contains(extendedProperties, s.Name) {
			s.Skip()
			return
		}
		s.Name = strings.ToLower(s.Name)
		standard(s)
	}
	custom := func(s *xmlscan.Scanner) {
		for name := unescape(s.Attr("name")); s.Child(); {
			variant := s.Name
			add(s, name, variantValue(variant, strings.TrimSpace(s.Content())))
		}
	}
	for _, source := range []struct {
		part  string
		visit func(*xmlscan.Scanner)
	}{
		{p.find(top, "core-properties", "docProps/core.xml"), standard},
		{p.find(top, "extended-properties", "docProps/app.xml"), extended},
		{p.find(top, "custom-properties", "docProps/custom.xml"), custom},
	} {
		if source.part == "" {
			continue
		}
		if err := p.scanSmall(ctx, source.part, source.visit); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func variantValue(variant, text string) record.Value {
	switch variant {
	case "bool":
		return record.BoolOf(isTrue(text))
	case "i1", "i2", "i4", "i8", "int", "ui1", "ui2", "ui4", "ui8", "uint", "r4", "r8", "decimal":
		number, err := record.ParseNumber(text)
		if err == nil {
			return number
		}
	}
	return record.StringOf(unescape(text))
}
