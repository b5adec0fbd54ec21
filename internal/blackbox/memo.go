package blackbox

import (
	"encoding/binary"
	"math"
	"sync"
)

// A generation of a memo ends at so many points, or once they and their values hold so many numbers.
const mostPoints, mostNumbers = 2048, 1 << 19

// Remembered returns f with a memory of its recent points, which serves the lanes that rest at one point, and the
// differences that share theirs. It is safe for concurrent use if f is.
func (f Function) Remembered() Function {
	m := &memo{young: map[string][]float64{}}
	return func(x []float64) []float64 {
		key := make([]byte, 0, 8*len(x))
		for _, each := range x {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(each))
		}
		y, ok := m.find(key)
		if !ok {
			y = f(x)
			m.Lock()
			defer m.Unlock()
			m.keep(key, y)
		}
		return y
	}
}

// A memo forgets what has not been asked for in a whole generation.
type memo struct {
	sync.Mutex
	young, old map[string][]float64
	numbers    int // in young
}

func (m *memo) find(key []byte) (y []float64, ok bool) {
	m.Lock()
	defer m.Unlock()
	if y, ok = m.young[string(key)]; ok {
		return y, true
	}
	if y, ok = m.old[string(key)]; ok {
		m.keep(key, y)
	}
	return y, ok
}

func (m *memo) keep(key []byte, y []float64) {
	if len(m.young) >= mostPoints || m.numbers >= mostNumbers {
		m.old, m.young, m.numbers = m.young, map[string][]float64{}, 0
	}
	m.young[string(key)] = y
	m.numbers += len(key)/8 + len(y)
}
