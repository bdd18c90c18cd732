// Package extension holds the test that adds a made-up condition, kind of scorer and metric. It is a package of its
// own, since what it registers stays for the life of the process.
package extension
