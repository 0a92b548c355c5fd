package record

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// ID is the partition key of the tables that Sluice makes.
const ID = "_id"

var keyEscaper = strings.NewReplacer(`\`, `\\`, `#`, `\#`)

// KeyText returns a key column's text as it is compared and stored: trimmed, without invisible characters, and in NFC.
func KeyText(text string) string { return norm.NFC.String(strings.TrimSpace(Visible(text))) }

// JoinKey makes one key of its parts. A single part is the key as it stands.
func JoinKey(parts ...string) string {
	if len(parts) == 1 {
		return parts[0]
	}
	var key strings.Builder
	for i, part := range parts {
		if i > 0 {
			key.WriteByte('#')
		}
		key.WriteString(keyEscaper.Replace(part))
	}
	return key.String()
}

// SplitKey undoes JoinKey for a key of count parts.
func SplitKey(key string, count int) []string {
	if count == 1 {
		return []string{key}
	}
	var parts []string
	var part []byte
	for i := 0; i < len(key); i++ {
		if key[i] == '#' {
			parts, part = append(parts, string(part)), part[:0]
			continue
		}
		if key[i] == '\\' && i+1 < len(key) {
			i++
		}
		part = append(part, key[i])
	}
	return append(parts, string(part))
}
