// Package survival holds the tests that build the real program and kill it, fill its disk, crowd it, restore it and
// hand it the data directories of earlier releases.
package survival
