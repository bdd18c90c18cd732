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

// nvidiaWheel is one of NVIDIA's own packages.
type nvidiaWheel struct {
	name, version string
	pin
}

// nvidiaWheels takes one platform's files of these packages.
func nvidiaWheels(cublas, nvrtc, runtime, cudnn, curand pin) []nvidiaWheel {
	return []nvidiaWheel{
		{"nvidia-cublas", "13.11.0.59", cublas},
		{"nvidia-cuda-nvrtc", "13.0.88", nvrtc},
		{"nvidia-cuda-runtime", "13.0.96", runtime},
		{"nvidia-cudnn-cu13", "9.29.0.40", cudnn},
		{"nvidia-curand", "10.4.5.76", curand},
	}
}

// release lists the packages for one platform.
type release struct {
	wheel, cudaWheel, npm pin
	nvidia                []nvidiaWheel // what cudaWheel needs for text models, which leaves out cuFFT
}

const npmSHA256 = "d7a3de2b1bba92614abc74af909cc0ba4f4dd5347735418794edeb58cfef2d22"

var releases = map[platform]release{
	{"linux", "amd64"}: {
		wheel:     pin{"manylinux_2_28_x86_64", "1f3dea47f2f0e5117c2404cea7d21fd253ae7836a3bf167a501cdfbb2600d536"},
		cudaWheel: pin{"manylinux_2_28_x86_64", "05d548956197b9d01f59b625de740e0d6be3593f874e241a12dc0362650ecdf7"},
		npm:       pin{"linux/x64", npmSHA256},
		nvidia: nvidiaWheels(
			pin{"manylinux_2_5_x86_64", "f174229685d908a1c98313d1ac6c9acb7e5072d6c8c3830c237deb8ea3789ad8"},
			pin{"manylinux_2_12_x86_64", "ad9b6d2ead2435f11cbb6868809d2adeeee302e9bb94bcf0539c7a40d80e8575"},
			pin{"manylinux_2_17_x86_64", "7f82250d7782aa23b6cfe765ecc7db554bd3c2870c43f3d1821f1d18aebf0548"},
			pin{"manylinux_2_27_x86_64", "281e8733cf5fa4b43c062d39b4286a053567ac21f786de87a7c1794bd5e92c82"},
			pin{"manylinux_2_27_x86_64", "7a1dc0a6779b2a2f16822b420f36b2c6b1e67efb9f498af913cd21a8acfda16b"},
		),
	},
	{"linux", "arm64"}: {
		wheel:     pin{"manylinux_2_28_aarch64", "0b9a492176886992e0e875f06bc0367e333f5fff11711a2d642e18b02f3009cc"},
		cudaWheel: pin{"manylinux_2_34_aarch64", "a0f1725c5a6d1ef82d63498b5ebc25e2c90c9560e91dc76db9be4a49162d4d33"},
		npm:       pin{"linux/arm64", npmSHA256},
		nvidia: nvidiaWheels(
			pin{"manylinux_2_17_aarch64", "76ab19833fe8b305ca9ff74a83a695c893e1e8bdafa1c23c0520c12d16ba7ef8"},
			pin{"manylinux_2_17_aarch64", "d27f20a0ca67a4bb34268a5e951033496c5b74870b868bacd046b1b8e0c3267b"},
			pin{"manylinux_2_17_aarch64", "ef9bcbe90493a2b9d810e43d249adb3d02e98dd30200d86607d8d02687c43f55"},
			pin{"manylinux_2_27_aarch64", "3adbba481f59362871f90aa538bb8e38821a2017e4e6853ecfd52e9057d25379"},
			pin{"manylinux_2_27_aarch64", "0cc963029bcf44703a51f7b5fc63f34bf2b158a754e17c1a06d985e46fde1d61"},
		),
	},
	{"darwin", "arm64"}: {
		wheel: pin{"macosx_14_0_arm64", "96dd2564b10ea7153ad9c207e7cd8e5917cb3ba521e0e0a62ac03486fdc8d56c"},
		npm:   pin{"darwin/arm64", npmSHA256},
	},
	{"windows", "amd64"}: {
		wheel:     pin{"win_amd64", "ae8a9a351efda685cc59a66226cdefaa37a126c1d66872ca23a2de9425326130"},
		cudaWheel: pin{"win_amd64", "2bb1e9373baba88f6415257f5b6a589d23e23c16004f7d89adf4344eada5749e"},
		npm:       pin{"win32/x64", npmSHA256},
		nvidia: nvidiaWheels(
			pin{"win_amd64", "d588500dea1bbb55139862456cfb9d869c984ffd408a28f04351a47f19eec3b0"},
			pin{"win_amd64", "6bcd4e7f8e205cbe644f5a98f2f799bef9556fefc89dd786e79a16312ce49872"},
			pin{"win_amd64", "f79298c8a098cec150a597c8eba58ecdab96e3bdc4b9bc4f9983635031740492"},
			pin{"win_amd64", "62d58751d449331dd064c94935a8c89b39c8812b27c10b793e1c457f7a87b0c5"},
			pin{"win_amd64", "8f74e097b9e3670f5caebf6fe244e89966bbbfb8c1b622da87f0be1b5e9adf1a"},
		),
	},
	{"windows", "arm64"}: {
		wheel: pin{"win_arm64", "fe8b9ac1ae8e894e12c47ee82e4f6dfc1835768133687257866469fda80d0bf1"},
		npm:   pin{"win32/arm64", npmSHA256},
	},
}
