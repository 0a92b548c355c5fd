package table

// UnpackedBytes returns the file's size.
func (f *File) UnpackedBytes() int64 { return f.size }
