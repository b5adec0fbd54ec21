package infer

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
)

// A Store holds a checkpoint. An [os.File] will do.
type Store interface {
	io.ReaderAt
	io.WriterAt
}

const (
	checkpointMark = "mcl checkpoint, format 2\n"
	headerBytes    = 12 // a record's length and checksum
)

// A recordLog is the layout of a store: a mark, and then records with checksums, of which the first is a [Stamp].
type recordLog struct {
	store Store
	end   int64  // of the last sound record
	sum   uint32 // of all records so far, so that one left from an earlier tail cannot pass
	err   error
}

// readStamp reads the head of the store. A head that was cut short leaves the log empty.
func (l *recordLog) readStamp() (stamp Stamp, err error) {
	mark := make([]byte, len(checkpointMark))
	n, err := l.store.ReadAt(mark, 0)
	switch {
	case err != nil && err != io.EOF:
		return Stamp{}, err
	case string(mark[:n]) != checkpointMark[:n]:
		return Stamp{}, errOtherFormat
	}
	l.end = int64(len(mark))
	record := l.read()
	if record == nil {
		l.end = 0
		return Stamp{}, l.err
	}
	stamp.code(&codec{data: record, reading: true})
	return stamp, nil
}

func (l *recordLog) empty() bool { return l.end == 0 }

// writeStamp starts an empty log.
func (l *recordLog) writeStamp(stamp Stamp) {
	l.write([]byte(checkpointMark))
	l.append(stamp.code)
}

// read returns the next record, or nil at the end of the store or at a record that is torn.
func (l *recordLog) read() []byte {
	var header [headerBytes]byte
	if !l.readAt(header[:], l.end) {
		return nil
	}
	// The last byte is tried first, so that a damaged length cannot claim more memory than the store holds.
	length := binary.LittleEndian.Uint64(header[:])
	if length == 0 || length > 1<<40 || !l.readAt(make([]byte, 1), l.end+headerBytes+int64(length)-1) {
		return nil
	}
	record := make([]byte, length)
	if !l.readAt(record, l.end+headerBytes) {
		return nil
	}
	sum := crc32.Update(l.sum, crc32.IEEETable, record)
	if sum != binary.LittleEndian.Uint32(header[8:]) {
		return nil
	}
	l.end, l.sum = l.end+headerBytes+int64(length), sum
	return record
}

func (l *recordLog) readAt(p []byte, offset int64) bool {
	n, err := l.store.ReadAt(p, offset)
	if err != nil && err != io.EOF {
		l.err = fmt.Errorf("cannot read the checkpoint: %w", err)
	}
	return n == len(p)
}

// append writes the record that fill makes, over any torn one.
func (l *recordLog) append(fill func(*codec)) {
	x := &codec{data: make([]byte, headerBytes)}
	fill(x)
	l.sum = crc32.Update(l.sum, crc32.IEEETable, x.data[headerBytes:])
	binary.LittleEndian.PutUint64(x.data, uint64(len(x.data)-headerBytes))
	binary.LittleEndian.PutUint32(x.data[8:], l.sum)
	l.write(x.data)
}

func (l *recordLog) write(p []byte) {
	if l.err == nil {
		if _, err := l.store.WriteAt(p, l.end); err != nil {
			l.err = fmt.Errorf("cannot write the checkpoint: %w", err)
		}
	}
	l.end += int64(len(p))
}
