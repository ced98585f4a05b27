package plot

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"io"
	"strings"
	"unicode"
)

// An svg is a canvas that writes elements as they are painted. Its buffer
// keeps the first write error for close.
type svg struct{ w *bufio.Writer }

func newSVG(w io.Writer, size point) svg {
	s := svg{bufio.NewWriter(w)}
	fmt.Fprintf(s.w, `<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" font-family="Helvetica, Arial, sans-serif">`+"\n", size.x, size.y)
	s.fill(box{right: size.x, bottom: size.y}, paper)
	return s
}

func (s svg) close() error {
	s.w.WriteString("</svg>\n")
	return s.w.Flush()
}

func (s svg) fill(b box, c rgb) {
	fmt.Fprintf(s.w, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="#%06x" shape-rendering="crispEdges"/>`+"\n",
		b.left, b.top, b.right-b.left, b.bottom-b.top, c)
}

func (s svg) line(path []point, width float64, c rgb) {
	fmt.Fprintf(s.w, `<polyline fill="none" stroke="#%06x" stroke-width="%g" stroke-linejoin="round" stroke-linecap="round" points="`, c, width)
	for _, p := range path {
		fmt.Fprintf(s.w, "%.1f,%.1f ", p.x, p.y)
	}
	s.w.WriteString("\"/>\n")
}

func (s svg) dots(centres []point, radius, opacity float64, c rgb) {
	fmt.Fprintf(s.w, `<g fill="#%06x" fill-opacity="%.2f">`+"\n", c, opacity)
	for _, p := range centres {
		fmt.Fprintf(s.w, `<circle cx="%.1f" cy="%.1f" r="%.1f"/>`+"\n", p.x, p.y, radius)
	}
	s.w.WriteString("</g>\n")
}

func (s svg) text(text string, at point, style textStyle) {
	anchor := [...]string{start: "start", middle: "middle", end: "end"}[style.align]
	fmt.Fprintf(s.w, `<text x="%.1f" y="%.1f" dy="0.36em" font-size="%g" text-anchor="%s" fill="#%06x"`,
		at.x, at.y, style.size, anchor, style.colour)
	if style.bold {
		s.w.WriteString(` font-weight="bold"`)
	}
	if style.upward {
		fmt.Fprintf(s.w, ` transform="rotate(-90 %.1f %.1f)"`, at.x, at.y)
	}
	fmt.Fprintf(s.w, ">%s</text>\n", escape(text))
}

func (s svg) picture(b box, img *image.RGBA) {
	// The image is never empty, so only writing can fail, and close reports that.
	_ = s.image(fmt.Sprintf(`x="%.1f" y="%.1f" width="%.1f" height="%.1f" preserveAspectRatio="none"`, b.left, b.top, b.right-b.left, b.bottom-b.top), img)
}

// embed covers the canvas with img.
func (s svg) embed(img image.Image) error {
	return s.image(`width="100%" height="100%" style="image-rendering:pixelated"`, img)
}

func (s svg) image(attributes string, img image.Image) error {
	fmt.Fprintf(s.w, `<image %s href="data:image/png;base64,`, attributes)
	data := base64.NewEncoder(base64.StdEncoding, s.w)
	if err := png.Encode(data, img); err != nil {
		return err
	}
	if err := data.Close(); err != nil {
		return err
	}
	_, err := s.w.WriteString("\"/>\n")
	return err
}

// escape makes text inert, and replaces what XML cannot hold even as an entity.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xfffe || r == 0xffff {
			return unicode.ReplacementChar
		}
		return r
	}, text))
}
