package data

import (
	"slices"
	"sync"
	"testing"
)

func TestGroupsRunAtOnceWithTheirShareOfTheThreads(t *testing.T) {
	for _, c := range []struct{ rows, want []int }{
		{[]int{5, 5, 5, 5, 5, 5, 5, 5}, []int{1, 1, 1, 1, 1, 1, 1, 1}},
		{[]int{500, 500}, []int{4, 4}},
		{[]int{1, 998, 1}, []int{1, 8, 1}},
	} {
		q := Queue{Threads: 8, AtOnce: 8}
		var started sync.WaitGroup
		for _, n := range c.rows {
			q.Groups = append(q.Groups, Group{Rows: n})
			started.Add(1)
		}
		got := make([]int, len(c.rows))
		q.Serve(t.Context(), func(i int, _ Group, threads int) {
			got[i] = threads
			started.Done()
			started.Wait()
		})
		if !slices.Equal(got, c.want) {
			t.Errorf("groups of %v rows get %v threads, not %v", c.rows, got, c.want)
		}
	}
}
