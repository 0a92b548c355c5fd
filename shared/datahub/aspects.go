package datahub

// These types follow the records of the same names in DataHub's metadata model, with only the fields that are used.

// Proposal is a MetadataChangeProposal in the form that DataHub's file source reads: one aspect of one entity.
type Proposal struct {
	EntityType string `json:"entityType"`
	EntityURN  string `json:"entityUrn"`
	ChangeType string `json:"changeType"`
	AspectName string `json:"aspectName"`
	Aspect     struct {
		JSON aspect `json:"json"`
	} `json:"aspect"`
}

type aspect interface{ aspectName() string }

func upsert(urn string, value aspect) Proposal {
	proposal := Proposal{EntityType: "dataset", EntityURN: urn, ChangeType: "UPSERT", AspectName: value.aspectName()}
	proposal.Aspect.JSON = value
	return proposal
}

type schemaMetadata struct {
	SchemaName     string         `json:"schemaName"`
	Platform       string         `json:"platform"`
	Version        int            `json:"version"`
	Created        auditStamp     `json:"created"`
	LastModified   auditStamp     `json:"lastModified"`
	Hash           string         `json:"hash"`
	PlatformSchema platformSchema `json:"platformSchema"`
	Fields         []schemaField  `json:"fields"`
	PrimaryKeys    []string       `json:"primaryKeys,omitempty"`
}

func (schemaMetadata) aspectName() string { return "schemaMetadata" }

// auditStamp is always the model's default, which names no time and no person.
type auditStamp struct{}

func (auditStamp) MarshalJSON() ([]byte, error) {
	return []byte(`{"time":0,"actor":"urn:li:corpuser:unknown"}`), nil
}

// platformSchema is a union: one of its fields is set.
type platformSchema struct {
	Other      *otherSchema `json:"com.linkedin.schema.OtherSchema,omitempty"`
	Schemaless *struct{}    `json:"com.linkedin.schema.Schemaless,omitempty"`
}

type otherSchema struct {
	RawSchema string `json:"rawSchema"`
}

type schemaField struct {
	FieldPath      string   `json:"fieldPath"`
	Nullable       bool     `json:"nullable"`
	Type           dataType `json:"type"`
	NativeDataType string   `json:"nativeDataType"`
	Recursive      bool     `json:"recursive"`
	IsPartOfKey    bool     `json:"isPartOfKey"`
}

// dataType names a member of the union SchemaFieldDataType.
type dataType string

const (
	stringType  dataType = "StringType"
	numberType  dataType = "NumberType"
	booleanType dataType = "BooleanType"
	bytesType   dataType = "BytesType"
	dateType    dataType = "DateType"
	timeType    dataType = "TimeType"
	arrayType   dataType = "ArrayType"
	recordType  dataType = "RecordType"
	nullType    dataType = "NullType"
)

func (t dataType) MarshalJSON() ([]byte, error) {
	return []byte(`{"type":{"com.linkedin.schema.` + t + `":{}}}`), nil
}

type datasetProperties struct {
	CustomProperties map[string]string `json:"customProperties"`
	Name             string            `json:"name,omitempty"`
	Created          timeStamp         `json:"created,omitzero"`
	LastModified     timeStamp         `json:"lastModified,omitzero"`
}

func (datasetProperties) aspectName() string { return "datasetProperties" }

type timeStamp struct {
	Millis int64 `json:"time"`
}

type datasetProfile struct {
	TimestampMillis int64          `json:"timestampMillis"`
	PartitionSpec   partitionSpec  `json:"partitionSpec"`
	RowCount        int            `json:"rowCount"`
	ColumnCount     int            `json:"columnCount"`
	FieldProfiles   []fieldProfile `json:"fieldProfiles,omitempty"`
}

func (datasetProfile) aspectName() string { return "datasetProfile" }

type partitionSpec struct {
	Partition string `json:"partition"`
	Type      string `json:"type"`
}

type fieldProfile struct {
	FieldPath    string   `json:"fieldPath"`
	UniqueCount  int      `json:"uniqueCount"`
	NullCount    int      `json:"nullCount"`
	Min          string   `json:"min,omitempty"`
	Max          string   `json:"max,omitempty"`
	Mean         string   `json:"mean,omitempty"`
	Median       string   `json:"median,omitempty"`
	Stdev        string   `json:"stdev,omitempty"`
	SampleValues []string `json:"sampleValues,omitempty"`
}

type status struct {
	Removed bool `json:"removed"`
}

func (status) aspectName() string { return "status" }

type upstreamLineage struct {
	Upstreams []upstream `json:"upstreams"`
}

func (upstreamLineage) aspectName() string { return "upstreamLineage" }

type upstream struct {
	AuditStamp auditStamp `json:"auditStamp"`
	Dataset    string     `json:"dataset"`
	Type       string     `json:"type"`
}
