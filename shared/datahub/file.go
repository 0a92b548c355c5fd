package datahub

import (
	"encoding/json"
	"slices"
	"time"

	"sluice/shared/record"
	"sluice/shared/schema"
)

// fieldType is a column's type in DataHub's terms, and in those of its platform.
type fieldType struct {
	class  dataType
	native string
}

// worksheetTypes are those that the Excel source takes from pandas. Any other column is an "object", and so a string.
var worksheetTypes = map[record.Type]fieldType{
	record.TypeNumber:   {class: numberType, native: "float64"},
	record.TypeBoolean:  {class: booleanType, native: "bool"},
	record.TypeDate:     {class: dateType, native: "datetime64[ns]"},
	record.TypeDateTime: {class: dateType, native: "datetime64[ns]"},
}

var fileTypes = map[record.Type]dataType{
	record.TypeString:   stringType,
	record.TypeNumber:   numberType,
	record.TypeBoolean:  booleanType,
	record.TypeDate:     dateType,
	record.TypeDateTime: timeType,
	record.TypeTime:     timeType,
	record.TypeList:     arrayType,
	record.TypeMap:      recordType,
}

// isInt64 reports whether pandas would hold the column as integers, which cannot be empty there.
func isInt64(column schema.ProfiledColumn) bool {
	return column.Type == record.TypeNumber && column.Profile != nil && column.Profile.Integers && column.Profile.Empty == 0
}

func fileFieldType(on platform, column schema.ProfiledColumn) fieldType {
	columnType := column.Type
	switch {
	case on == excelPlatform && isInt64(column):
		return fieldType{class: numberType, native: "int64"}
	case on == excelPlatform && worksheetTypes[columnType] != (fieldType{}):
		return worksheetTypes[columnType]
	case on == excelPlatform:
		return fieldType{class: stringType, native: "object"}
	case columnType == "":
		return fieldType{class: nullType, native: "unknown"}
	default:
		return fieldType{class: fileTypes[columnType], native: string(columnType)}
	}
}

// fileAspects describes a dataset's last file, or one of its parts.
func (o Options) fileAspects(key datasetKey, d Dataset) []aspect {
	columns := d.lastFileColumns()
	if len(columns) == 0 {
		return []aspect{status{}}
	}
	metadata := schemaMetadata{SchemaName: key.name, Platform: key.platform.urn(), PlatformSchema: platformSchema{Other: &otherSchema{}}}
	for _, column := range columns {
		typed := fileFieldType(key.platform, column)
		metadata.Fields = append(metadata.Fields, schemaField{
			FieldPath:      column.Name,
			Nullable:       column.Profile == nil || column.Profile.Empty > 0,
			Type:           typed.class,
			NativeDataType: typed.native,
		})
	}
	// The properties and the profile are of all parts together, so they are true of none.
	if len(d.LastFile.Parts) > 1 {
		return []aspect{metadata, status{}}
	}
	return []aspect{metadata, fileProperties(key.platform, d), o.profile(columns, d.LastFile.Records), status{}}
}

// lastFileColumns returns the columns that the last file had, in its order.
func (d Dataset) lastFileColumns() []schema.ProfiledColumn {
	var columns []schema.ProfiledColumn
	for _, name := range d.LastFile.Columns {
		at := slices.IndexFunc(d.Catalog.Columns, func(column schema.ProfiledColumn) bool { return column.Name == name })
		if at >= 0 {
			columns = append(columns, d.Catalog.Columns[at])
		}
	}
	return columns
}

func fileProperties(on platform, d Dataset) datasetProperties {
	custom := map[string]string{}
	for _, name := range d.LastFile.Properties {
		custom[name] = propertyText(d.Catalog.Properties[name])
	}
	if on == excelPlatform {
		return workbookProperties(custom)
	}
	return datasetProperties{CustomProperties: custom}
}

// propertyText writes a stored property as Python's str would.
func propertyText(stored json.RawMessage) string {
	switch string(stored) {
	case "true":
		return "True"
	case "false":
		return "False"
	}
	var text string
	if err := json.Unmarshal(stored, &text); err != nil {
		return string(stored) // a number
	}
	return text
}

// excelSourceNames are the standard properties that the Excel source does not call as the workbook does.
var excelSourceNames = map[string]string{"creator": "author", "lastModifiedBy": "last_modified_by", "contentStatus": "status"}

// workbookProperties changes the properties in place to the Excel source's names and notation.
func workbookProperties(custom map[string]string) datasetProperties {
	for inWorkbook, inDataHub := range excelSourceNames {
		value, found := custom[inWorkbook]
		if !found {
			continue
		}
		displaced, taken := custom[inDataHub]
		if taken {
			custom["custom."+inDataHub] = displaced
		}
		custom[inDataHub] = value
		delete(custom, inWorkbook)
	}
	properties := datasetProperties{CustomProperties: custom}
	for name, stamp := range map[string]*timeStamp{"created": &properties.Created, "modified": &properties.LastModified} {
		at, err := time.Parse(time.RFC3339, custom[name])
		if err == nil {
			custom[name] = at.UTC().Format(time.DateTime)
			stamp.Millis = at.UnixMilli()
		}
	}
	return properties
}
