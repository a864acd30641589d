package table

// An Arrow file is fileMagic, messages that each start with streamMagic and a length, streamEnd, a footer that lists the
// messages and repeats the schema, and a tail: the footer's length and fileMagic again.
const (
	fileMagic   = "ARROW1"
	streamMagic = "\xff\xff\xff\xff"
	streamEnd   = streamMagic + "\x00\x00\x00\x00"
	tailBytes   = 4 + len(fileMagic)
)

// Slots in the flatbuffer tables of Arrow's File.fbs, Schema.fbs and Message.fbs.
const (
	footerVersion      = 4
	footerSchema       = 6
	footerDictionaries = 8
	footerBatches      = 10
	schemaFields       = 6
	schemaMetadata     = 8
	fieldChildren      = 14
	fieldMetadata      = 16
	messageVersion     = 4
	messageKind        = 6
	messageHeader      = 8
	messageBodyLength  = 10
	dictionaryData     = 6
	batchLength        = 4
	batchArrays        = 6
	batchBuffers       = 8
	batchCompression   = 10
	batchVariadic      = 12
)

// A block is the place of a dictionary or of a batch of rows.
type block struct {
	at, metadata, body int64
	dictionary         bool
}
