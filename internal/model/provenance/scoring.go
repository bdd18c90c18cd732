package provenance

// The values of Info.Precision.
const (
	PrecisionFP32 = "fp32"
	PrecisionFP16 = "fp16"
	PrecisionInt8 = "int8"
	// PrecisionAdaptive is that of a run, and of no scorer: int8, and then fp32 near the threshold.
	PrecisionAdaptive = "adaptive"
)

// Info records how scores were computed.
type Info struct {
	Device       string `json:"device"`
	DeviceReason string `json:"device_reason"`
	GPU          *int   `json:"gpu,omitempty"` // its number, on CUDA
	GPUName      string `json:"gpu_name,omitempty"`
	Precision    string `json:"precision"`
	Engine       string `json:"engine,omitempty"` // empty for bag of words, and in runs older than the choice
	Runtime      string `json:"runtime"`
	Graph        string `json:"graph"`
	Threads      int    `json:"threads"`
	// Products names the built-in engine's way to multiply, unless it is the plain one.
	Products string `json:"products,omitempty"`
	// Tolerance is how far a score may move with the rest of its batch: 0 on a CPU.
	Tolerance float64 `json:"tolerance"`
	// KeptShare is the share of the answers that a run needed from a service, and found kept when it began.
	KeptShare float64 `json:"kept_share,omitempty"`
	// Service is set in the report of a run at a service.
	Service *Service `json:"service,omitempty"`
}
