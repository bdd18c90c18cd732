package ortlib

import "context"

// FetchPinned fetches the pinned CPU build into cacheDir, whatever the machine has, for passing on to others.
// It takes only the wheel, since the npm package lacks the licence's text. The licences lie beside the library.
func FetchPinned(ctx context.Context, cacheDir string, notify func(message string)) (Library, error) {
	f := finder{
		Options: Options{Notify: notify}, platform: thisPlatform, release: release{wheel: releases[thisPlatform].wheel},
		cacheDir: cacheDir,
	}
	return f.fetch(ctx, false)
}
