package spreadsheet

import (
	"archive/zip"

	"sluice/shared/fault"
	"sluice/shared/format"
)

// maxSmallPart bounds the parts that are kept in memory: all but those with cells or shared strings.
const maxSmallPart = 64 << 20

// CheckUnpackedSize refuses a workbook whose parts together are larger than maxBytes, unless that is zero.
func CheckUnpackedSize(archive *zip.Reader, maxBytes int64) error {
	room := uint64(maxBytes)
	for _, part := range archive.File {
		if maxBytes > 0 && part.UncompressedSize64 > room {
			return format.TooLarge(maxBytes)
		}
		room -= part.UncompressedSize64
	}
	return nil
}

// CheckSmallPart refuses a part that is too large for its content to be kept.
func CheckSmallPart(part *zip.File) error {
	if part.UncompressedSize64 <= maxSmallPart {
		return nil
	}
	return fault.Refusalf("the workbook's part %s is larger than the limit of %d MB; copy the data to a new workbook", part.Name, maxSmallPart>>20)
}
