package yamlfile

// MayBeBlank reports whether the decoder takes the key with no value as left out.
func (f Field) MayBeBlank() bool { return f.mayBeBlank() }
