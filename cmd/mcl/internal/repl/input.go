package repl

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/mcl-lang/mcl/internal/await"
	"github.com/mcl-lang/mcl/lang"
)

// newInput returns a reader that stops waiting for its source once ctx has ended.
func newInput(ctx context.Context, source io.Reader) *bufio.Reader {
	return bufio.NewReader(cancellableReader{ctx, source})
}

type cancellableReader struct {
	ctx    context.Context
	source io.Reader
}

func (r cancellableReader) Read(into []byte) (int, error) {
	own := make([]byte, len(into)) // a read that is given up may yet fill it
	n, err := await.Result(r.ctx, func() (int, error) { return r.source.Read(own) })
	return copy(into, own[:n]), err
}

// readLine returns the next line without its ending. Of one that is too long it keeps just enough to show that.
func readLine(input *bufio.Reader) (string, error) {
	var line []byte
	for {
		part, err := input.ReadSlice('\n')
		if len(line) <= 2*lang.MaxSourceSize {
			line = append(line, part...)
		}
		switch {
		case err == bufio.ErrBufferFull:
		case err == nil, err == io.EOF && len(line) > 0:
			text := strings.TrimSuffix(strings.TrimSuffix(string(line), "\n"), "\r")
			return strings.TrimPrefix(text, "\ufeff"), nil
		default:
			return "", err
		}
	}
}
