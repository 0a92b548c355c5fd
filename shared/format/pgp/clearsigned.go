package pgp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"sluice/shared/fault"
	"sluice/shared/format"
)

const (
	clearSignedMagic = "-----BEGIN PGP SIGNED MESSAGE-----"
	signatureBegin   = "-----BEGIN PGP SIGNATURE-----"
	signatureEnd     = "-----END PGP SIGNATURE-----"
	maxSignatureText = 1 << 20
	// unsignedSpace is what a signature leaves out at the end of each line.
	unsignedSpace = " \t\r"
)

var clearSignedLine = regexp.MustCompile(`(?m)^(\x{FEFF})?` + clearSignedMagic)

// isClearSigned also knows a message that has other text before it, which is then refused.
func isClearSigned(head []byte) bool { return clearSignedLine.Match(head) }

func newLineScanner(text io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, 64<<10), format.MaxRowSize)
	return lines
}

// copyClearSigned writes the text of a clear-signed message to out. The library's reader would hold it all in memory.
func copyClearSigned(out io.Writer, source io.Reader) (Message, error) {
	lines := newLineScanner(source)
	if err := skipHeaders(lines); err != nil {
		return Message{}, err
	}
	text := bufio.NewWriter(out)
	for lines.Scan() && !isLine(lines, signatureBegin) {
		// Tabs stay, since they are the empty last fields of tab-separated text.
		_, _ = text.Write(bytes.TrimRight(bytes.TrimPrefix(lines.Bytes(), []byte("- ")), " \r"))
		if err := text.WriteByte('\n'); err != nil { // also reports a failed Write
			return Message{}, err
		}
	}
	if err := text.Flush(); err != nil {
		return Message{}, err
	}
	signatures, err := readSignatures(lines)
	if err != nil {
		return Message{}, err
	}
	for lines.Scan() {
		if !isLine(lines, "") {
			return Message{}, textOutside()
		}
	}
	return Message{signatures: signatures, isClearSigned: true}, lines.Err()
}

func isLine(lines *bufio.Scanner, text string) bool {
	return string(bytes.TrimRight(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")), unsignedSpace)) == text
}

func textOutside() error {
	return fault.Refusalf("the file has text outside its signed part; have the sender sign all of it")
}

// skipHeaders reads up to the blank line that the signed text follows.
func skipHeaders(lines *bufio.Scanner) error {
	for lines.Scan() && !isLine(lines, clearSignedMagic) {
		if !isLine(lines, "") {
			return textOutside()
		}
	}
	for lines.Scan() && !isLine(lines, "") {
		if !bytes.HasPrefix(lines.Bytes(), []byte("Hash:")) {
			return textOutside()
		}
	}
	return lines.Err()
}

// readSignatures reads the armored block whose first line has just been read.
func readSignatures(lines *bufio.Scanner) ([]*packet.Signature, error) {
	armored := bytes.NewBufferString(signatureBegin + "\n")
	for !isLine(lines, signatureEnd) {
		if !lines.Scan() || armored.Len() > maxSignatureText {
			return nil, errors.Join(errors.New("its signature is missing or incomplete"), lines.Err())
		}
		armored.Write(lines.Bytes())
		armored.WriteByte('\n')
	}
	block, err := armor.Decode(armored)
	if err != nil {
		return nil, err
	}
	var signatures []*packet.Signature
	for packets := packet.NewReader(block.Body); ; {
		next, err := packets.Next()
		if errors.Is(err, io.EOF) {
			return signatures, nil
		}
		if err != nil {
			return nil, err
		}
		signature, isSignature := next.(*packet.Signature)
		if !isSignature {
			return nil, textOutside()
		}
		signatures = append(signatures, signature)
	}
}

// canonicalText gives a text as it was signed: CRLF between its lines, and no white space at their ends.
type canonicalText struct {
	lines   *bufio.Scanner
	unread  bytes.Buffer
	lineEnd string
}

func newCanonicalText(text io.Reader) io.Reader { return &canonicalText{lines: newLineScanner(text)} }

func (c *canonicalText) Read(p []byte) (int, error) {
	for c.unread.Len() < len(p) && c.lines.Scan() {
		c.unread.WriteString(c.lineEnd)
		c.unread.Write(bytes.TrimRight(c.lines.Bytes(), unsignedSpace))
		c.lineEnd = "\r\n"
	}
	if err := c.lines.Err(); err != nil {
		return 0, err
	}
	return c.unread.Read(p)
}
