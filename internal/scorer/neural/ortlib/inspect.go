package ortlib

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// The Go binding asks for API level 24, which ONNX Runtime has from 1.24 on.
const (
	oldestVersion = "1.24"
	oldestMinor   = 24
)

var fullVersion = regexp.MustCompile(`\d+\.\d+\.\d+`)

// inspect reads a library's headers to see whether this platform's binding could load it.
func (p platform) inspect(path, source string) (Library, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Library{}, errors.New("there is no such file")
	}
	if err != nil {
		return Library{}, err
	}
	defer file.Close()

	version, err := p.conventions().readVersion(file, p.arch)
	if err != nil {
		return Library{}, err
	}
	if version == "" {
		target, _ := filepath.EvalSymlinks(path)
		version = fullVersion.FindString(filepath.Base(target))
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err == nil && cmp.Or(major-1, minor-oldestMinor) < 0 {
		return Library{}, fmt.Errorf("it is version %s, which is too old", version)
	}
	cuda := exists(filepath.Join(filepath.Dir(path), p.cudaProviderName()))
	return Library{Path: path, Source: source, Version: version, CUDA: cuda}, nil
}

var errNotLibrary = errors.New("it is not a complete shared library for this operating system")

func otherProcessor(arch string) error {
	return fmt.Errorf("it is not built for this %s processor", arch)
}

// readELF takes the version from the name under which the library exports its symbols, such as VERS_1.31.1.
func readELF(r io.ReaderAt, arch string) (version string, err error) {
	file, err := elf.NewFile(r)
	if err != nil || file.Type != elf.ET_DYN {
		return "", errNotLibrary
	}
	machines := map[string]elf.Machine{
		"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64, "ppc64le": elf.EM_PPC64, "riscv64": elf.EM_RISCV,
		"s390x": elf.EM_S390,
	}
	if machine, known := machines[arch]; known && file.Machine != machine {
		return "", otherProcessor(arch)
	}
	symbols, _ := file.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Name == "OrtGetApiBase" && symbol.Section != elf.SHN_UNDEF {
			versions, _ := file.DynamicVersions()
			for _, defined := range versions {
				if version, ok := strings.CutPrefix(defined.Name, "VERS_"); ok {
					return fullVersion.FindString(version), nil
				}
			}
			return "", nil
		}
	}
	if len(symbols) > 0 {
		return "", errors.New("it is some other library, without ONNX Runtime's entry point")
	}
	return "", nil
}

// readMachO takes the version from the library's identification command.
func readMachO(r io.ReaderAt, arch string) (version string, err error) {
	var builds []*macho.File
	if fat, err := macho.NewFatFile(r); err == nil {
		for _, build := range fat.Arches {
			builds = append(builds, build.File)
		}
	} else if file, err := macho.NewFile(r); err == nil && file.Type == macho.TypeDylib {
		builds = append(builds, file)
	} else {
		return "", errNotLibrary
	}
	const idCommand, versionOffset = 0xd, 16
	for _, file := range builds {
		if file.Cpu != map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64}[arch] {
			continue
		}
		for _, load := range file.Loads {
			if raw := load.Raw(); len(raw) >= versionOffset+4 && file.ByteOrder.Uint32(raw) == idCommand {
				if packed := file.ByteOrder.Uint32(raw[versionOffset:]); packed != 0 {
					return fmt.Sprintf("%d.%d.%d", packed>>16, packed>>8&0xff, packed&0xff), nil
				}
			}
		}
		return "", nil
	}
	return "", otherProcessor(arch)
}

// readPE takes the version from the VS_FIXEDFILEINFO resource. It matters: Windows ships an old
// onnxruntime.dll of its own.
func readPE(r io.ReaderAt, arch string) (version string, err error) {
	file, err := pe.NewFile(r)
	if err != nil || file.Characteristics&pe.IMAGE_FILE_DLL == 0 {
		return "", errNotLibrary
	}
	machines := map[string]uint16{"amd64": pe.IMAGE_FILE_MACHINE_AMD64, "arm64": pe.IMAGE_FILE_MACHINE_ARM64}
	if file.Machine != machines[arch] {
		return "", otherProcessor(arch)
	}
	section := file.Section(".rsrc")
	if section == nil {
		return "", nil
	}
	resources, err := section.Data()
	if err != nil {
		return "", errNotLibrary
	}
	_, info, _ := bytes.Cut(resources, []byte{0xbd, 0x04, 0xef, 0xfe})
	if len(info) < 8 {
		return "", nil
	}
	packed := binary.LittleEndian.Uint32(info[4:])
	return fmt.Sprintf("%d.%d", packed>>16, packed&0xffff), nil
}
