package infer

var jitter = tune("jitter", 0.25)

func (r *run) chooseKernel() {
	if d := tune("duration", 0); d > 0 {
		r.abandon()
		r.method = "hmc"
		for _, c := range r.chains {
			c.kernel, c.duration = &hmc{}, d
		}
	}
	r.settleStep(max(int(tune("settle", 8)), r.least(64)))
}
