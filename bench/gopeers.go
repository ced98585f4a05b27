package main

import (
	"runtime/debug"
	"strings"
)

func goPeerLines() (all []line) {
	products := []product{{"nt", 125, 781, 997}, {"nn", 125, 997, 781}, {"tn", 997, 125, 781}}
	for _, p := range products {
		all = append(all, p.besideGonum())
	}
	for _, p := range products {
		all = append(all, p.besideGonum().on(plainGo))
	}
	return append(all,
		encodingBesideGonum(layer{781, 997, 1}),
		encodingBesideGonum(layer{781, 997, 1}).on(plainGo),
		encodingBesideGonum(layer{33, 17, 1}).on(plainGo),
		gaussianCorpus(100_000, 3, 10_000).besideGonum(),
		products[1].besideGoMLX(),
		encodingBesideGoMLX(layer{781, 997, 1}),
		encodingBesideGoMLX(layer{781, 997, 1024}),
		trainingBesideGoMLX(layer{784, 1000, 128}),
		trainingBesideGoMLX(layer{33, 17, 61}))
}

// goLibrary returns a library's name with the version of its module in this build.
func goLibrary(name, module string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range info.Deps {
			if m.Path == module {
				return name + " " + strings.TrimPrefix(m.Version, "v")
			}
		}
	}
	return name
}
