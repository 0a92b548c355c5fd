package format_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	ft "sluice/internal/formattest"
	"sluice/shared/format"
)

// decode reads content in large pieces and a byte at a time, which must agree.
func decode(t *testing.T, content, encoding string) (string, error) {
	t.Helper()
	var texts [2][]byte
	var errs [2]error
	for i, pace := range []func(io.Reader) io.Reader{iotest.HalfReader, iotest.OneByteReader} {
		text, err := format.Text(pace(strings.NewReader(content)), encoding)
		if err != nil {
			return "", err
		}
		texts[i], errs[i] = io.ReadAll(pace(text))
	}
	ft.Equal(t, string(texts[1]), string(texts[0]))
	if (errs[0] == nil) != (errs[1] == nil) || errs[0] != nil && errs[0].Error() != errs[1].Error() {
		t.Errorf("in large pieces: %v; by the byte: %v", errs[0], errs[1])
	}
	return string(texts[0]), errs[0]
}

func TestText(t *testing.T) {
	long := strings.Repeat("é中😀", 9000)
	for name, c := range map[string]struct{ content, encoding, want string }{
		"empty":                          {"", "", ""},
		"UTF-8 over many buffers":        {long, "", long},
		"UTF-8 mark":                     {"\xef\xbb\xbfé", "", "é"},
		"the mark beats the setting":     {"\xef\xbb\xbfé\uFFFD", "windows-1252", "é\uFFFD"},
		"UTF-16LE mark":                  {"\xff\xfea\x00\xe9\x00", "", "aé"},
		"UTF-16BE mark":                  {"\xfe\xff\x00a\xd8\x3d\xde\x00", "", "a😀"},
		"UTF-16 without a mark":          {"a\x00\xe9\x00", "utf-16le", "aé"},
		"Windows":                        {"\x80 \xe9", "windows-1252", "€ é"},
		"DOS":                            {"\x82", "ibm850", "é"},
		"Japanese":                       {"\x93\xfa\x96\x7b", "shift_jis", "日本"},
		"a replacement character, typed": {"a\uFFFD", "", "a\uFFFD"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := decode(t, c.content, c.encoding)
			ft.Must(t, err)
			ft.Equal(t, got, c.want)
		})
	}
}

func TestInvalidTextGivesItsLineAndTheSetting(t *testing.T) {
	for name, c := range map[string]struct{ content, encoding, want string }{
		"Latin-1":               {"a\nb\nCaf\xe9\n", "", "^line 3:"},
		"any line ends":         {"a\r\nb\rc\n\xe9,", "", "^line 4:"},
		"far down":              {strings.Repeat("abc\r\n", 20000) + "\xe9,", "", "^line 20001:"},
		"after a mark":          {"\xef\xbb\xbfa\n\xe9,", "", "^line 2:"},
		"cut in a character":    {"a\n\xe4\xb8", "", "^line 2:"},
		"UTF-16 without a mark": {"a\x00b\x00", "", "^line 1:.*NUL"},
		"UTF-16 cut short":      {"\xff\xfe\n\x00a", "", "^line 2:"},
		"not in the encoding":   {"a\n\x81", "windows-1252", "^line 2:"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := decode(t, c.content, c.encoding)
			ft.Refused(t, err, c.want+".*`encoding`")
		})
	}
}

func TestUnknownEncodingIsASettingsFault(t *testing.T) {
	_, err := format.Text(strings.NewReader("a"), "klingon")
	ft.SettingsFault(t, err, "klingon.*`encoding`")
}
