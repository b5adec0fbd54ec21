package infer

// MaxTreeDepth is the most times that NUTS doubles a trajectory.
const MaxTreeDepth = maxDepth
