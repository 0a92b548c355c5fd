// Package job holds a job's settings: how they are parsed and checked, which
// files they take, and when they are due.
//
// The struct tags are the one definition of each setting: the parser, the JSON
// Schema and docs/settings.md all follow from them. A setting is required unless
// its json tag lets it be omitted.
package job

import (
	"slices"

	"sluice/shared/record"
)

// Job is one job file.
type Job struct {
	Name        string      `json:"-"`
	Schedule    string      `json:"schedule,omitempty" doc:"When to look for files: a five-field Unix crontab line such as 0 6 * * mon-fri. Without it the job runs on uploads or by hand."`
	Timezone    string      `json:"timezone,omitempty" doc:"The zone of schedule and expect_every, such as Europe/Prague. Default: UTC."`
	Enabled     *bool       `json:"enabled,omitempty" doc:"false pauses the job."`
	Credentials Credentials `json:"credentials" doc:"Where the files are."`
	Rules       []Rule      `json:"import_rules" doc:"Which files feed which datasets."`
}

// Paused reports whether the job has been switched off.
func (j *Job) Paused() bool { return j.Enabled != nil && !*j.Enabled }

// Storage is a kind of place where files arrive.
type Storage string

// The kinds of storage.
const (
	SFTP  Storage = "sftp"
	S3    Storage = "s3"
	Local Storage = "local"
)

// Credentials says where a job's files are. It holds nothing secret.
type Credentials struct {
	Type     Storage `json:"type" doc:"The kind of storage. local works only on the command line."`
	Host     string  `json:"host,omitempty" doc:"SFTP: the server's name or address."`
	Port     int     `json:"port,omitempty" min:"1" max:"65535" doc:"SFTP: the port. Default: 22."`
	Username string  `json:"username,omitempty" doc:"SFTP: the account."`
	HostKey  string  `json:"host_key,omitempty" doc:"SFTP: any of the server's keys, as a SHA256: fingerprint, a public key or a known_hosts line. Nothing is sent to a server that lacks it."`
	Bucket   string  `json:"bucket_name,omitempty" doc:"S3: the bucket's name."`
	Region   string  `json:"region,omitempty" doc:"S3: the bucket's region. Default: asked of S3."`
	RoleARN  string  `json:"role_arn,omitempty" doc:"S3: a role to assume."`
	Endpoint string  `json:"endpoint,omitempty" doc:"S3: the URL of a compatible store."`
}

// Secrets are kept apart from the job, and never printed.
type Secrets struct {
	Type             Storage `json:"type,omitempty" doc:"Accepted and not used."`
	Password         string  `json:"password,omitempty" doc:"SFTP: the password, also for keyboard-interactive login."`
	SSHKey           string  `json:"ssh_key,omitempty" doc:"SFTP: the private key, in OpenSSH or PEM form."`
	SSHKeyPassphrase string  `json:"ssh_key_passphrase,omitempty" doc:"SFTP: the passphrase of ssh_key."`
	AccessKeyID      string  `json:"access_key_id,omitempty" doc:"S3: an access key. Without one the caller's role is used."`
	SecretAccessKey  string  `json:"secret_access_key,omitempty" doc:"S3: the secret of access_key_id."`
	PGPPrivateKey    string  `json:"pgp_private_key,omitempty" doc:"The armored key that decrypts PGP files."`
	PGPPassphrase    string  `json:"pgp_passphrase,omitempty" doc:"The passphrase of pgp_private_key."`
}

// Rule feeds one dataset, or one for each file, folder or sheet.
type Rule struct {
	Dataset       string        `json:"dataset_name" doc:"The dataset. It may hold {file} (the file's name without extension), {folder} (its folder's name) and {sheet}."`
	Methods       Methods       `json:"import_methods" doc:"How files are taken: at least one method."`
	ResultActions ResultActions `json:"result_actions,omitzero" doc:"What becomes of a file once it has an outcome. Default: it stays."`
	Indexes       []string      `json:"indexes,omitzero" doc:"Columns that each get a global secondary index."`
	Table         Table         `json:"table,omitzero" doc:"Import into a table that you already have."`
	MaxWriteUnits int           `json:"max_write_units,omitempty" min:"1" doc:"The most write units to use in a second. Default: no cap, or half the capacity of a table of your own."`
	ExpectEvery   string        `json:"expect_every,omitempty" doc:"When the dataset counts as late: a time since the last file, such as 26h or 7d, or a crontab line, with a file due between each of its times and the next."`
}

// Table names a table that the user already has.
type Table struct {
	Name      string `json:"name,omitempty" doc:"The table's name. Its own key schema rules, and no _id is added."`
	Exclusive bool   `json:"exclusive,omitempty" doc:"Nothing else writes to the table, so a replace may delete from it."`
}

// Methods are the ways in which a rule takes files.
type Methods struct {
	Replace *Method `json:"replace_method,omitempty" doc:"Each file is the whole dataset: stored keys that it lacks are deleted."`
	Update  *Method `json:"update_method,omitempty" doc:"Each file holds changes: stored keys that it lacks stay."`
	Catalog *Method `json:"catalog_method,omitempty" doc:"Describe each file and store no rows."`
}

// All returns the methods that are set: replace, update, catalog.
func (ms Methods) All() []*Method {
	return slices.DeleteFunc([]*Method{ms.Replace, ms.Update, ms.Catalog}, func(m *Method) bool { return m == nil })
}

// ResultActions say what becomes of a file once it has an outcome.
type ResultActions struct {
	Success []ResultAction `json:"success,omitempty" doc:"For a file that was imported or superseded."`
	Failure []ResultAction `json:"failure,omitempty" doc:"For a file that was refused."`
}

// ResultAction deletes a file or moves it to a folder.
type ResultAction struct {
	Type ResultActionType `json:"type" doc:"What to do with the file."`
	Path string           `json:"path,omitempty" doc:"For move: the folder, which is made if need be. No file in it is overwritten."`
}

// ResultActionType is what a result action does.
type ResultActionType string

// The result actions.
const (
	DeleteFile ResultActionType = "delete"
	MoveFile   ResultActionType = "move"
)

// Action is what a file's rows do to a dataset.
type Action string

// Replace and Catalog follow from the method's name; update_method chooses among the rest.
const (
	Replace Action = "replace"
	Upsert  Action = "upsert"
	Insert  Action = "insert"
	Update  Action = "update"
	Delete  Action = "delete"
	Catalog Action = "catalog"
)

// Method says which files to take, how to read them and when to refuse them.
type Method struct {
	Action Action `json:"action,omitempty" doc:"What update_method does with each row. Default: upsert. replace and catalog follow from the other methods' names."`
	Selection
	Reading
	Shape
	Guards
}

// Name returns the method's name in a job file: replace_method, update_method or catalog_method.
func (m *Method) Name() string {
	switch m.Action {
	case Replace:
		return replaceMethod
	case Catalog:
		return catalogMethod
	default:
		return updateMethod
	}
}

const (
	replaceMethod = "replace_method"
	updateMethod  = "update_method"
	catalogMethod = "catalog_method"
)

// IsSnapshot reports whether each of the method's files stands for the whole dataset.
func (m *Method) IsSnapshot() bool {
	return m.Action == Catalog || m.Action == Replace && len(m.ReplaceWithin) == 0
}

// Selection says which files a method takes.
type Selection struct {
	Path           string   `json:"path,omitempty" doc:"A folder, not recursive. With * (within a name) or ** (any depth) it matches a file's folder or its whole path. Default: the root."`
	FileMatchRegex string   `json:"file_match_regex,omitempty" doc:"A regular expression (RE2) for the whole file name. Default: every file but hidden, lock and partial-upload files."`
	OrderBy        Order    `json:"order_by,omitempty" doc:"What tells a newer file from an older one. Default: modified."`
	PathPattern    Patterns `json:"path_pattern,omitzero" doc:"Narrows the files by their whole path."`
	SettleSeconds  *int     `json:"settle_seconds,omitempty" min:"0" max:"86400" doc:"How long a file must stay unchanged before it is taken. Default: 30 on SFTP, else 0."`
	Combine        Combine  `json:"combine,omitzero" doc:"For replace_method: load several files as one snapshot."`
}

// Order is what tells a newer file from an older one.
type Order string

// The default order is ByModified.
const (
	ByModified Order = "modified"
	ByName     Order = "name"
)

// Patterns are regular expressions that narrow a choice.
type Patterns struct {
	Allow []string `json:"allow,omitempty" doc:"Regular expressions, matched from the start, of which one must match. Default: all is allowed."`
	Deny  []string `json:"deny,omitempty" doc:"Regular expressions, matched from the start, of which none may match."`
}

// Combine says when the parts of a snapshot are all there.
type Combine struct {
	ExpectFiles int    `json:"expect_files,omitempty" min:"1" doc:"The snapshot is whole when this many files are there."`
	ReadyFile   string `json:"ready_file,omitempty" doc:"The snapshot is whole when a file of this name, which may hold *, is there."`
}

// Format is a file format.
type Format string

// Without a format, the file's extension gives it.
const (
	CSV     Format = "csv"
	TSV     Format = "tsv"
	XLSX    Format = "xlsx"
	XLSM    Format = "xlsm"
	JSON    Format = "json"
	JSONL   Format = "jsonl"
	XML     Format = "xml"
	Listing Format = "listing"
)

// Reading says how bytes become rows.
type Reading struct {
	Format           Format   `json:"file_format,omitempty" doc:"The format. listing imports the files themselves as records. Default: from the file's extension."`
	Encoding         string   `json:"encoding,omitempty" doc:"The encoding of text without a byte-order mark, such as windows-1250. Default: utf-8."`
	Delimiter        string   `json:"delimiter,omitempty" doc:"CSV: what parts the fields; tab for a tab. Default: found from the file."`
	Quote            *string  `json:"quote,omitempty" doc:"CSV: the quote character, or empty for none. Default: the double quote."`
	HeaderRow        *int     `json:"header_row,omitempty" min:"0" doc:"The row that names the columns, from 1; 0 for none. Default: found from the file."`
	LastRow          int      `json:"last_row,omitempty" min:"1" doc:"The last row to read, from 1. Default: the end of the table."`
	Trailer          string   `json:"trailer,omitempty" doc:"A regular expression for the control line that closes a whole file. A count that it captures must equal the rows read."`
	Sheet            string   `json:"sheet,omitempty" doc:"The worksheet to read."`
	WorksheetPattern Patterns `json:"worksheet_pattern,omitzero" doc:"Narrows the worksheets by their name, or by file.Sheet."`
	ActiveSheetOnly  bool     `json:"active_sheet_only,omitempty" doc:"Read only the worksheet that was open when the workbook was saved."`
	RecordPath       string   `json:"record_path,omitempty" doc:"JSON and XML: where the records are, as names joined by dots, or a lone dot for the whole file as one record. Default: found from the file."`
	IncludeContent   bool     `json:"include_content,omitempty" doc:"For a listing: also store each file's sha256 and content."`
	Dynamic          *bool    `json:"dynamic,omitempty" doc:"Accepted and not used: types are always detected."`
}

// Shape says how rows become records.
type Shape struct {
	IDKeys            []string          `json:"id_keys,omitempty" doc:"The stored columns that identify a record. Default: those of the rule's update_method, or the dataset's."`
	Columns           map[string]Column `json:"columns,omitempty" doc:"Settings for single columns, by stored name."`
	OnlyListedColumns bool              `json:"only_listed_columns,omitempty" doc:"Drop the columns that are not in columns or id_keys."`
	InferTypes        *bool             `json:"infer_types,omitempty" doc:"false keeps text as text unless its column declares a type. Default: true."`
	Decimal           string            `json:"decimal,omitempty" doc:"The decimal mark of numbers in text: a point or a comma. Default: found for each column."`
	NullValues        []string          `json:"null_values,omitempty" doc:"Texts that mean an empty cell, such as NULL."`
	ReplaceWithin     []string          `json:"replace_within,omitempty" doc:"Columns that group the records. Only the groups that the file holds are replaced."`
	DeleteWhen        DeleteWhen        `json:"delete_when,omitzero" doc:"For update_method: which rows are deletions."`
}

// Column returns what the job declares of a stored column, which is the zero Column if it declares nothing.
// Names are compared by record.SameName.
func (s Shape) Column(name string) Column {
	for declared, column := range s.Columns {
		if record.SameName(declared, name) {
			return column
		}
	}
	return Column{}
}

// Column is what a job declares of one stored column.
type Column struct {
	From     string      `json:"from,omitempty" doc:"The file's name for the column. Default: the stored name."`
	Type     record.Type `json:"type,omitempty" doc:"The type. Default: found from the whole column, then remembered."`
	Format   string      `json:"format,omitempty" doc:"How dates or times are written, such as DD.MM.YYYY."`
	Pad      int         `json:"pad,omitempty" min:"1" max:"255" doc:"Pad digits with leading zeros to this width."`
	Required bool        `json:"required,omitempty" doc:"Reject a row in which the column is empty."`
}

// DeleteWhen marks the rows of a delta that are deletions.
type DeleteWhen struct {
	Column string   `json:"column,omitempty" doc:"The column that holds the flag."`
	Values []string `json:"values,omitempty" doc:"The values that mark a deletion."`
}

// Guards say when a file is refused.
type Guards struct {
	Duplicates          Duplicates `json:"duplicates,omitempty" doc:"What to do with rows that repeat a key with other values. Default: error, or last in an update of a dataset that already has that key."`
	MaxRejects          int        `json:"max_rejects,omitempty" min:"0" doc:"How many bad rows a file may have and still be imported. Default: 0."`
	MaxDeletePercent    *float64   `json:"max_delete_percent,omitempty" min:"0" max:"100" doc:"The most of a dataset of over 10 rows that one run may delete. Default: 25."`
	AllowEmpty          bool       `json:"allow_empty,omitempty" doc:"Let a file with no records replace the dataset."`
	AllowMissingColumns bool       `json:"allow_missing_columns,omitempty" doc:"Let a replace lack a column in which the dataset has values."`
}

// DeleteLimit returns the percentage of a dataset that one run may delete.
func (g Guards) DeleteLimit() float64 {
	if g.MaxDeletePercent == nil {
		return 25
	}
	return *g.MaxDeletePercent
}

// Duplicates says what to do with rows that repeat a key with other values.
type Duplicates string

// The choices for repeated keys.
const (
	RefuseDuplicates Duplicates = "error"
	KeepFirst        Duplicates = "first"
	KeepLast         Duplicates = "last"
)
