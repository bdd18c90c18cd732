// Package web holds the pages' templates and static files, which are built into the program.
package web

import "embed"

// Templates holds templates/common, which every page shares, and templates/views, one for each page.
//
//go:embed templates
var Templates embed.FS

// Static holds the files under /static.
//
//go:embed static
var Static embed.FS
