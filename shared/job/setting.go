package job

import (
	"reflect"
	"slices"
	"strings"

	"sluice/shared/normalize"
	"sluice/shared/record"
)

// setting is a field of one of the settings types.
type setting struct {
	reflect.StructField
	name, omit string
}

func (s setting) required() bool { return s.omit == "" }

// settingsOf lists a struct's settings, those of its embedded structs included.
func settingsOf(t reflect.Type) []setting {
	var settings []setting
	for _, field := range reflect.VisibleFields(t) {
		name, omit, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			settings = append(settings, setting{StructField: field, name: name, omit: omit})
		}
	}
	return settings
}

func settingNamed(t reflect.Type, name string) (setting, bool) {
	settings := settingsOf(t)
	i := slices.IndexFunc(settings, func(s setting) bool { return s.name == name })
	if i >= 0 {
		return settings[i], true
	}
	return setting{}, false
}

func settingNames(t reflect.Type) []string {
	var names []string
	for _, s := range settingsOf(t) {
		names = append(names, s.name)
	}
	return names
}

// choices are the values of the settings that take one of a few.
var choices = map[reflect.Type][]string{
	reflect.TypeFor[Storage]():          texts(SFTP, S3, Local),
	reflect.TypeFor[ResultActionType](): texts(DeleteFile, MoveFile),
	reflect.TypeFor[Action]():           texts(Upsert, Insert, Update, Delete, Replace, Catalog),
	reflect.TypeFor[Order]():            texts(ByModified, ByName),
	reflect.TypeFor[Format]():           texts(CSV, TSV, Fixed, XLSX, XLSM, XLS, ODS, HTML, JSON, JSONL, XML, Parquet, Listing),
	reflect.TypeFor[Footer]():           texts(FooterAuto, FooterNone),
	reflect.TypeFor[Duplicates]():       texts(RefuseDuplicates, KeepFirst, KeepLast),
	reflect.TypeFor[Check]():            texts(IBAN),
	reflect.TypeFor[normalize.Kind]():   texts(normalize.Text, normalize.ID, normalize.VAT),
	reflect.TypeFor[OnChange]():         {"alert", "hold"},
	reflect.TypeFor[record.Type](): texts(record.TypeString, record.TypeNumber, record.TypeBoolean,
		record.TypeDate, record.TypeDateTime, record.TypeTime, record.TypeList, record.TypeMap),
}

func texts[T ~string](values ...T) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = string(value)
	}
	return all
}
