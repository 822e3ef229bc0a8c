package main

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
)

const (
	chartWidth = 1100.0
	gpuHeight  = 4.0
	margin     = 30.0
)

// draw has a chart for each contender's first workload, all on one scale of time. Each row is a
// GPU, and each colour an application.
func draw(o options, contenders []contender, results [][]result) []byte {
	var end float64
	for _, r := range results {
		for _, t := range r[0].tenancies {
			end = max(end, t.to)
		}
	}
	height := float64(o.nodes*o.gpusPerNode) * gpuHeight
	var svg bytes.Buffer
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %.0f %.0f" font-family="sans-serif" font-size="13">`+"\n",
		chartWidth+2*margin, float64(len(results))*(height+margin)+3*margin)
	fmt.Fprintln(&svg, `<rect width="100%" height="100%" fill="white"/>`)
	var applications []string
	for i, r := range results {
		fmt.Fprintf(&svg, `<g transform="translate(%.0f %.0f)">`+"\n", margin, margin+float64(i)*(height+margin))
		fmt.Fprintf(&svg, `<text y="-6">%s: mean completion time %.0f s</text>`+"\n", contenders[i].name, figuresOf(r[:1]).mean)
		fmt.Fprintf(&svg, `<rect width="%.0f" height="%.0f" fill="#f2f2f2"/>`+"\n", chartWidth, height)
		drawTenancies(&svg, o, r[0].tenancies, chartWidth/end)
		fmt.Fprintln(&svg, "</g>")
		for _, t := range r[0].tenancies {
			applications = append(applications, t.job.model.name)
		}
	}
	bottom := float64(len(results))*(height+margin) + margin/2 + 3
	const ticks = 8
	for tick := range ticks + 1 {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" text-anchor="middle">%.1f h</text>`+"\n", margin+chartWidth*float64(tick)/ticks, bottom, end/3600*float64(tick)/ticks)
	}
	slices.Sort(applications)
	for i, name := range slices.Compact(applications) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" fill="%s">■ %s</text>`+"\n", margin+float64(i)*130, bottom+margin, colourOf(name, 0), escaped(name))
	}
	fmt.Fprintln(&svg, "</svg>")
	return svg.Bytes()
}

// drawTenancies gives each tenancy the first rows of its nodes that are free when it begins.
func drawTenancies(svg *bytes.Buffer, o options, tenancies []tenancy, scale float64) {
	tenancies = slices.SortedStableFunc(slices.Values(tenancies), func(a, b tenancy) int { return cmp.Compare(a.from, b.from) })
	busyUntil := make([]float64, o.nodes*o.gpusPerNode)
	for _, t := range tenancies {
		fmt.Fprintf(svg, `<path fill="%s" d="`, colourOf(t.job.model.name, t.job.number))
		for _, node := range t.nodes {
			first := node * o.gpusPerNode
			row := first + max(slices.IndexFunc(busyUntil[first:first+o.gpusPerNode], func(until float64) bool { return until <= t.from }), 0)
			busyUntil[row] = t.to
			fmt.Fprintf(svg, "M%.2f %.0fH%.2fv%.0fH%.2fz", t.from*scale, float64(row)*gpuHeight, t.to*scale, gpuHeight, t.from*scale)
		}
		fmt.Fprintf(svg, `"><title>%s, on %d GPUs</title></path>`+"\n", escaped(t.job.name), len(t.nodes))
	}
}

// colourOf has an application's hue, in a shade that tells its jobs apart.
func colourOf(application string, job int) string {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(application)) // it cannot fail
	return fmt.Sprintf("hsl(%d, 60%%, %d%%)", hash.Sum32()%360, 40+job%4*8)
}

func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}
