package datahub

import (
	"path"
	"strings"

	"sluice/shared/fault"
	"sluice/shared/job"
	"sluice/shared/schema"
	"sluice/shared/text"
)

// environments are the values of DataHub's FabricType. It refuses a URN with any other.
var environments = []string{
	"PROD", "DEV", "TEST", "QA", "UAT", "EI", "PRE", "STG", "NON_PROD", "CORP", "RVW", "PRD", "TST", "SIT", "SBX", "SANDBOX",
}

// ParseEnvironment returns the environment of that name, in any case, as URNs spell it.
func ParseEnvironment(name string) (string, error) {
	for _, known := range environments {
		if strings.EqualFold(name, known) {
			return known, nil
		}
	}
	return "", fault.Settingsf("%s is not one of DataHub's environments: %s", text.Quote(name), strings.Join(environments, ", "))
}

type platform string

const (
	excelPlatform    platform = "excel"
	s3Platform       platform = "s3"
	filePlatform     platform = "file"
	dynamoDBPlatform platform = "dynamodb"
)

func (p platform) urn() string { return "urn:li:dataPlatform:" + string(p) }

// datasetKey identifies a dataset within an environment.
type datasetKey struct {
	platform platform
	name     string
}

// urnEscaper escapes just what DataHub's UrnEncoder does. Escaping more, even %, would give another entity.
var urnEscaper = strings.NewReplacer(",", "%2C", "(", "%28", ")", "%29", "␟", "%E2%90%9F")

func (k datasetKey) urn(environment string) string {
	return "urn:li:dataset:(" + k.platform.urn() + "," + urnEscaper.Replace(k.name) + "," + environment + ")"
}

// fileKey names a worksheet as DataHub's Excel source does, and any other file as its S3 source does.
// Neither reads SFTP, so there the host stands in for the bucket.
func fileKey(root string, part schema.FilePart) datasetKey {
	scheme, bucketOrHost, _ := strings.Cut(root, "://")
	isS3 := job.Storage(scheme) == job.S3
	// An S3 key is not cleaned, since ".." and "//" are part of its name.
	location := bucketOrHost + "/" + part.Path
	if !isS3 {
		location = strings.TrimPrefix(path.Join(bucketOrHost, part.Path), "/")
	}
	switch {
	case isWorksheet(part):
		folder, name := path.Split(location)
		return datasetKey{platform: excelPlatform, name: folder + "[" + name + "]" + strings.TrimSpace(part.Sheet)}
	case isS3:
		return datasetKey{platform: s3Platform, name: location}
	default:
		return datasetKey{platform: filePlatform, name: location}
	}
}

// isWorksheet is false for the tables of a web page, which are read as sheets too.
func isWorksheet(part schema.FilePart) bool {
	extension := strings.ToLower(path.Ext(part.Path))
	return part.Sheet != "" && extension != ".html" && extension != ".htm"
}

// tableKey names a table ACCOUNT.REGION.TABLE, as DataHub's DynamoDB source does. It fails for what is no table's ARN.
func tableKey(arn string) (key datasetKey, ok bool) {
	// As in arn:aws:dynamodb:REGION:ACCOUNT:table/TABLE. The SDK's parser is for the packages that may import AWS.
	fields := strings.Split(arn, ":")
	if len(fields) != 6 {
		return datasetKey{}, false
	}
	region, account := fields[3], fields[4]
	table, ok := strings.CutPrefix(fields[5], "table/")
	return datasetKey{platform: dynamoDBPlatform, name: account + "." + region + "." + table}, ok
}
