// Package syntax reads and writes the text of settings, without knowing what they mean.
package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the most bytes that Parse takes.
const MaxFileSize = 256 << 10

// Parse reads YAML or JSON. Its errors quote nothing of the text, which may hold a secret.
func Parse(text []byte) (*yaml.Node, error) {
	if len(text) > MaxFileSize {
		return nil, fmt.Errorf("the file is over %d KB; is it the right one?", MaxFileSize>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), text)
	if err != nil {
		return nil, errors.New("the file is not UTF-8 text; save it as UTF-8")
	}
	decoder := yaml.NewDecoder(strings.NewReader(asYAML(strings.ReplaceAll(string(text), "\r\n", "\n"))))
	var document, next yaml.Node
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("the file is empty")
	} else if err != nil {
		return nil, explainSyntax(err)
	}
	if err := decoder.Decode(&next); err == nil && !IsNull(next.Content[0]) {
		return nil, fmt.Errorf("line %d: a second YAML document begins; put each job in its own file", next.Line)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, explainSyntax(err)
	}
	return document.Content[0], nil
}

var (
	linePrefix = regexp.MustCompile(`^line \d+: `)
	// aliasOrTag matches the parser's complaints about what it took for one. They may quote it.
	aliasOrTag = regexp.MustCompile(`anchor|tag|alphabetic or numeric|whitespace or line break`)
)

func explainSyntax(err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case aliasOrTag.MatchString(cause):
		return fmt.Errorf("%sa value starts with *, & or !; put it in quotes", linePrefix.FindString(cause))
	case strings.Contains(cause, "escape"):
		return fmt.Errorf(`%s; between double quotes, write each backslash as \\`, cause)
	default:
		return fmt.Errorf("%s; check the commas, quotes, brackets and indentation from there on", cause)
	}
}

const quoted = `"(?:[^"\\]|\\(?s:.))*"|'(?:[^']|'')*'`

var (
	startsAsJSON = regexp.MustCompile(`^(?:\s|(?:#|//).*\n)*\{`)
	// jsonToken matches bare words too, so that the // of a URL starts no comment.
	jsonToken = regexp.MustCompile(quoted + `|(?:#|//).*|\t|[^\s{}\[\],:][^\s{}\[\],]*`)
)

// asYAML rewrites what JSON and its editors allow but the YAML parser does not: tabs for
// indentation, // comments and some escapes. Lines keep their numbers, and other YAML is left as it is.
func asYAML(text string) string {
	if !startsAsJSON.MatchString(text) {
		return text
	}
	return jsonToken.ReplaceAllStringFunc(text, func(token string) string {
		var value string
		switch {
		case token == "\t" || token[0] == '#' || strings.HasPrefix(token, "//"):
			return " "
		case token[0] == '"' && json.Unmarshal([]byte(token), &value) == nil:
			return strconv.Quote(value)
		default:
			return token
		}
	})
}

// StartsAsJSON reports whether the text opens with a brace, comments aside.
func StartsAsJSON(text string) bool { return startsAsJSON.MatchString(text) }

// EncodeJSON leaves <, > and & as they are.
func EncodeJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}
