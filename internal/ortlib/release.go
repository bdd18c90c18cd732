package ortlib

// Version is the release of ONNX Runtime that is fetched.
const Version = "1.31.1"

// wheelPython picks one of a release's wheels, so that one checksum serves whatever Python the user has.
// The library inside needs no Python.
const wheelPython = "3.12"

// pin is one package file. The zero value means that there is none.
type pin struct {
	target string // pip's platform tag, or the platform's folder in the npm package
	sha256 string
}

// release lists Microsoft's packages for one platform.
type release struct{ wheel, cudaWheel, npm pin }

const npmSHA256 = "d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22"

var releases = map[platform]release{
	{"linux", "amd64"}: {
		wheel:     pin{"manylinux_2_28_x86_64", "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536"},
		cudaWheel: pin{"manylinux_2_28_x86_64", "05d548956197b9d01f59b625de740e0d6be3593f874e241a12dc0362650ecdf7"},
		npm:       pin{"linux/x64", npmSHA256},
	},
	{"linux", "arm64"}: {
		wheel:     pin{"manylinux_2_28_aarch64", "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc"},
		cudaWheel: pin{"manylinux_2_34_aarch64", "a0f1725c5a6d1ef82d63498b5ebc25e2c90c9560e91dc76db9be4a49162d4d33"},
		npm:       pin{"linux/arm64", npmSHA256},
	},
	{"darwin", "arm64"}: {
		wheel: pin{"macosx_14_0_arm64", "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c"},
		npm:   pin{"darwin/arm64", npmSHA256},
	},
	{"windows", "amd64"}: {
		wheel:     pin{"win_amd64", "ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130"},
		cudaWheel: pin{"win_amd64", "2bb1e9373baba88f6415257f5b6a589d23e23c16004f7d89adf4344eada5749e"},
		npm:       pin{"win32/x64", npmSHA256},
	},
	{"windows", "arm64"}: {
		wheel: pin{"win_arm64", "fe8b9ac1ae8e894e12c47ee82e4f6dfc1835768133687257866469fda80d0bf1"},
		npm:   pin{"win32/arm64", npmSHA256},
	},
}
