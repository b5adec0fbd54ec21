package vec

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The assembler quietly uses an AVX-512 encoding wherever it needs one, and avo
// hands out registers above 15 when it runs short. Either would pass every
// other test on a processor with AVX-512, and crash on one without.
func TestAVX2NeedsNothingNewer(t *testing.T) {
	text, err := os.ReadFile("avx2_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	allowed := strings.Fields(`
		VADDPD VADDSD VANDPD VBLENDVPD VBROADCASTF128 VBROADCASTSD VCMPPD VDIVPD VEXTRACTF128
		VFMADD132PD VFMADD213PD VFMADD231PD VFMSUB213PD VFNMADD213PD VFNMADD231PD VINSERTF128 VMAXPD VMINPD
		VMOVSD VMOVUPD VMULPD VORPD VPADDQ VPSLLQ VPSRLQ VPSUBQ VROUNDPD VSQRTPD VSUBPD VTESTPD
		VUNPCKHPD VUNPCKLPD VXORPD VZEROUPPER`)
	// A shift of a value in memory is AVX-512 too.
	newer := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|[ZK]\d+)\b|VPS[LR]LQ.*\(`)
	for line := range strings.Lines(string(text)) {
		if newer.MatchString(line) ||
			strings.HasPrefix(line, "\tV") && !slices.Contains(allowed, strings.Fields(line)[0]) {
			t.Errorf("not known to be AVX2: %s", line)
		}
	}
}
