package ortlib

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parascope/internal/testenv"
)

var linux = platform{"linux", "amd64"}

func encode(parts ...any) []byte {
	var out bytes.Buffer
	for _, part := range parts {
		if err := binary.Write(&out, binary.LittleEndian, part); err != nil {
			panic(err)
		}
	}
	return out.Bytes()
}

// The fake libraries are headers with no code.
func fakeELF(machine elf.Machine) []byte {
	return encode(elf.Header64{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(machine), Version: 1,
	})
}

func fakeMachO(cpu macho.Cpu, minor uint32) []byte {
	return encode(macho.FileHeader{Magic: macho.Magic64, Cpu: cpu, Type: macho.TypeDylib, Ncmd: 1, Cmdsz: 24}, uint32(0),
		macho.DylibCmd{Cmd: 0xd, Len: 24, CurrentVersion: 1<<16 | minor<<8 | 2})
}

func fakePE(machine uint16, minor uint32) []byte {
	return encode(pe.FileHeader{Machine: machine, NumberOfSections: 1, Characteristics: pe.IMAGE_FILE_DLL},
		pe.SectionHeader32{Name: [8]byte{'.', 'r', 's', 'r', 'c'}, SizeOfRawData: 64, PointerToRawData: 60},
		[16]uint32{0xfeef04bd, 1 << 16, 1<<16 | minor})
}

func writeFile(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestInspect(t *testing.T) {
	mac, windows := platform{"darwin", "arm64"}, platform{"windows", "amd64"}
	for _, c := range []struct {
		platform         platform
		name             string
		content          []byte
		version, problem string
	}{
		{linux, "libonnxruntime.so.1.24.0", fakeELF(elf.EM_X86_64), "1.24.0", ""},
		{linux, "libonnxruntime.so.2.0.0", fakeELF(elf.EM_X86_64), "2.0.0", ""},
		{linux, "libonnxruntime.so.1", fakeELF(elf.EM_X86_64), "", ""},
		{linux, "libonnxruntime.so.1.9.0", fakeELF(elf.EM_X86_64), "", "1.9.0, which is too old"},
		{linux, "libonnxruntime.so", fakeELF(elf.EM_AARCH64), "", "not built for this amd64"},
		{linux, "libonnxruntime.so", fakeMachO(macho.CpuAmd64, 30), "", "not a complete shared library"},
		{mac, "libonnxruntime.dylib", fakeMachO(macho.CpuArm64, 30), "1.30.2", ""},
		{mac, "libonnxruntime.dylib", fakeMachO(macho.CpuArm64, 23), "", "too old"},
		{mac, "libonnxruntime.dylib", fakeMachO(macho.CpuAmd64, 30), "", "not built for this arm64"},
		{mac, "libonnxruntime.dylib", nil, "", "not a complete shared library"},
		{windows, "onnxruntime.dll", fakePE(pe.IMAGE_FILE_MACHINE_AMD64, 31), "1.31", ""},
		{windows, "onnxruntime.dll", fakePE(pe.IMAGE_FILE_MACHINE_AMD64, 17), "", "too old"},
		{windows, "onnxruntime.dll", fakePE(pe.IMAGE_FILE_MACHINE_ARM64, 31), "", "not built for this amd64"},
	} {
		lib, err := c.platform.inspect(writeFile(t, filepath.Join(t.TempDir(), c.name), c.content), "")
		if lib.Version != c.version || (err == nil) != (c.problem == "") ||
			(err != nil && !strings.Contains(err.Error(), c.problem)) {
			t.Errorf("%s %s: got %q, %v; want %q, %q", c.platform, c.name, lib.Version, err, c.version, c.problem)
		}
	}
}

func TestRealLibraryTellsItsVersionUnderAnyName(t *testing.T) {
	found, err := Find(t.Context(), Options{})
	if err != nil {
		testenv.Unavailable(t, "%v", err)
	}
	content, err := os.ReadFile(found.Path)
	if err != nil {
		t.Fatal(err)
	}
	path := writeFile(t, filepath.Join(t.TempDir(), "renamed"), content)
	if lib, err := Find(t.Context(), Options{Path: path}); err != nil || lib.Version == "" ||
		lib.Version != found.Version {
		t.Errorf("got %+v, %v; want version %s", lib, err, found.Version)
	}
	if _, err := Find(t.Context(), Options{Path: writeFile(t, path, content[:len(content)/2])}); err == nil {
		t.Error("half a library was accepted")
	}
}
