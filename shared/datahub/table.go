package datahub

import (
	"slices"
	"strconv"

	"sluice/shared/record"
	"sluice/shared/store"
)

// attributeTypes are as DataHub's DynamoDB source gives them.
var attributeTypes = map[record.Kind]fieldType{
	record.String: {class: stringType, native: "String"},
	record.Number: {class: numberType, native: "Numbers"},
	record.Bool:   {class: booleanType, native: "Boolean"},
	record.Binary: {class: bytesType, native: "Bytes"},
	record.List:   {class: arrayType, native: "List"},
	record.Map:    {class: recordType, native: "Map"},
	record.Absent: {class: nullType, native: "Null"},
}

// tableAspects describes a dataset's DynamoDB table, but for its lineage.
func (o Options) tableAspects(d Dataset) []aspect {
	metadata := tableSchema(d)
	if !d.RowsKnown {
		return []aspect{metadata, tableProperties(d), status{}}
	}
	profile := o.profile(d.lastFileColumns(), d.Rows)
	profile.ColumnCount = len(metadata.Fields)
	// The columns' figures are of the last file, so they hold for the table only if that file's rows are all it has.
	if !d.LastFile.Whole || d.LastFile.Records != d.Rows {
		profile.FieldProfiles = nil
	}
	return []aspect{metadata, tableProperties(d), profile, status{}}
}

func tableSchema(d Dataset) schemaMetadata {
	metadata := schemaMetadata{
		SchemaName:     d.Table.Name,
		Platform:       dynamoDBPlatform.urn(),
		PlatformSchema: platformSchema{Schemaless: &struct{}{}},
	}
	for _, key := range d.Table.Key {
		metadata.PrimaryKeys = append(metadata.PrimaryKeys, key.Name)
		metadata.Fields = append(metadata.Fields, attributeField(key, true))
	}
	for _, column := range d.Catalog.Columns {
		if !slices.Contains(metadata.PrimaryKeys, column.Name) {
			attribute := store.Attribute{Name: column.Name, Kind: column.Type.Kind()}
			metadata.Fields = append(metadata.Fields, attributeField(attribute, false))
		}
	}
	return metadata
}

func attributeField(attribute store.Attribute, isKey bool) schemaField {
	typed := attributeTypes[attribute.Kind]
	return schemaField{FieldPath: attribute.Name, Nullable: !isKey, Type: typed.class, NativeDataType: typed.native, IsPartOfKey: isKey}
}

// tableProperties include all that the DynamoDB source gives, since they take the place of those.
func tableProperties(d Dataset) datasetProperties {
	custom := map[string]string{
		"table.arn":        d.Table.ARN,
		"table.totalItems": strconv.FormatInt(d.Table.Rows, 10),
		"sluice.dataset":   d.Name,
	}
	if d.RowsKnown {
		custom["table.totalItems"] = strconv.Itoa(d.Rows) // DynamoDB's own count can be hours old
	}
	for i, key := range d.Table.Key {
		custom[[]string{"Partition Key", "Sort Key"}[i]] = key.Name
	}
	return datasetProperties{CustomProperties: custom, Name: d.Table.Name}
}
