//go:build unix

package cluster

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestTasksKeepTheirShards runs the batch script as Slurm would, with echo in the place of mcl.
func TestTasksKeepTheirShards(t *testing.T) {
	folder, fresh := t.TempDir(), t.TempDir()
	for _, c := range []struct{ folder, id, count, max, want string }{
		{folder, "3", "4", "4", "--shard 3/4"},
		{folder, "2", "1", "2", "--shard 2/4"},
		{folder, "1", "2", "2", "--shard 1/4"},
		{folder, "1", "8", "8", "holds a job of 4 shards"},
		{fresh, "2", "1", "2", "set SHARDS"},
	} {
		cmd := exec.CommandContext(t.Context(), "bash", "shards.sbatch", c.folder, "model.mcl")
		cmd.Env = append(os.Environ(), "MCL=echo", "SHARDS=",
			"SLURM_ARRAY_TASK_ID="+c.id, "SLURM_ARRAY_TASK_COUNT="+c.count, "SLURM_ARRAY_TASK_MAX="+c.max)
		said, err := cmd.CombinedOutput()
		if runs := strings.HasPrefix(c.want, "--"); (err == nil) != runs || !strings.Contains(string(said), c.want) {
			t.Errorf("task %s of %s, up to %s: want %q, got %v after\n%s", c.id, c.count, c.max, c.want, err, said)
		}
	}
}
