//go:build !unix

package services

import "os/exec"

func dropRoot(string, ...*exec.Cmd) error { return nil }
