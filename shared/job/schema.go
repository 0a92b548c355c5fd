package job

import (
	"encoding/json"
	"reflect"

	"sluice/shared/job/condition"
)

// schema is the part of JSON Schema that describes settings.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	MinItems    int                `json:"minItems,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// Additional is false for a struct, and a *schema for a map.
	Additional  any                `json:"additionalProperties,omitempty"`
	Definitions map[string]*schema `json:"$defs,omitempty"`
}

// Schema returns the JSON Schema of a job file, for editors. Parse checks more than a schema can, and takes more spellings.
func Schema() []byte {
	definitions := map[string]*schema{}
	root := objectSchema(reflect.TypeFor[Job](), definitions)
	root.Dialect = "https://json-schema.org/draft/2020-12/schema"
	root.Title = "Sluice job"
	root.Definitions = definitions
	root.Properties["$schema"] = &schema{Type: []string{"string"}}
	text, _ := json.MarshalIndent(root, "", "  ") // only a malformed min or max tag could fail, and a test would show it
	return append(text, '\n')
}

func objectSchema(t reflect.Type, definitions map[string]*schema) *schema {
	object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Additional: false}
	for _, s := range settingsOf(t) {
		property := valueSchema(s.Type, definitions)
		property.Description = s.Tag.Get("doc")
		property.Minimum, property.Maximum = json.Number(s.Tag.Get("min")), json.Number(s.Tag.Get("max"))
		object.Properties[s.name] = property
		if s.required() {
			object.Required = append(object.Required, s.name)
		}
	}
	return object
}

func valueSchema(t reflect.Type, definitions map[string]*schema) *schema {
	switch t {
	case reflect.TypeFor[condition.Criterion]():
		definitions[t.Name()] = criterionSchema()
		return &schema{Ref: "#/$defs/" + t.Name()}
	case reflect.TypeFor[condition.Literal]():
		return &schema{Type: literalTypes}
	case reflect.TypeFor[ExactColumns]():
		return columnsSchema(&schema{Type: []string{"string", "null"}, Pattern: "^(text|id|vat)$"})
	case reflect.TypeFor[FuzzyColumns]():
		return columnsSchema(&schema{Type: []string{"number"}})
	case reflect.TypeFor[Names]():
		return &schema{Type: []string{"string", "array"}, Items: &schema{Type: []string{"string"}}}
	case reflect.TypeFor[Index]():
		return &schema{Type: []string{"string", "array"}, Items: &schema{Type: []string{"string"}}, MinItems: 1, MaxItems: 2}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return valueSchema(t.Elem(), definitions)
	case reflect.Struct:
		definitions[t.Name()] = objectSchema(t, definitions)
		return &schema{Ref: "#/$defs/" + t.Name()}
	case reflect.Map:
		return &schema{Type: []string{"object"}, Additional: valueSchema(t.Elem(), definitions)}
	case reflect.Slice:
		return &schema{Type: []string{"array"}, Items: valueSchema(t.Elem(), definitions)}
	case reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	case reflect.Int:
		return &schema{Type: []string{"integer", "string"}, Pattern: `^[0-9]+$`}
	case reflect.Float64:
		return &schema{Type: []string{"number"}}
	default:
		return &schema{Type: []string{"string"}, Enum: choices[t]}
	}
}

// columnsSchema describes a list of columns, or a setting for each.
func columnsSchema(setting *schema) *schema {
	return &schema{Type: []string{"array", "object"}, Items: &schema{Type: []string{"string"}}, Additional: setting}
}

var literalTypes = []string{"string", "number", "boolean", "null"}

func criterionSchema() *schema {
	literal := &schema{Type: literalTypes}
	return &schema{
		Type:       append([]string{"array", "object"}, literalTypes...),
		Items:      literal,
		Properties: map[string]*schema{"not": {Ref: "#/$defs/Criterion"}, "min": literal, "max": literal},
		Additional: false,
	}
}
