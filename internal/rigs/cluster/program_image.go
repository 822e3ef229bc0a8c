//go:build linux

package main

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"runtime"
	"strings"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	ocilayout "github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// buildProgramImage makes the image that an example's Dockerfile describes, with one name for all the architectures.
func (l layout) buildProgramImage(example, image, archive string, architectures ...string) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	all := mutate.IndexMediaType(empty.Index, types.DockerManifestList)
	var local v1.Image
	for _, architecture := range architectures {
		built, err := l.programImage(example, architecture)
		if err != nil {
			return fmt.Errorf("building the %s for %s: %w", example, architecture, err)
		}
		platform := &v1.Platform{OS: "linux", Architecture: architecture}
		all = mutate.AppendManifests(all, mutate.IndexAddendum{Add: built, Descriptor: v1.Descriptor{Platform: platform}})
		if local == nil || architecture == runtime.GOARCH {
			local = built
		}
	}
	return writeOCIArchive(archive, tag, all, local)
}

func (l layout) programImage(example, architecture string) (v1.Image, error) {
	root, err := inRepository(".")
	if err != nil {
		return nil, err
	}
	binary := l.path("cluster", example+"-"+architecture)
	build := exec.Command("go", "build", "-C", root, "-modfile=internal/tools/newest.mod", "-ldflags=-s -w", "-o", binary, "./examples/"+example)
	build.Env = append(build.Environ(), "CGO_ENABLED=0", "GOARCH="+architecture)
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, out)
	}
	file, err := program(binary)
	if err != nil {
		return nil, err
	}
	return imageOf(architecture, v1.Config{Entrypoint: []string{"/" + example}, User: "65532"}, fstest.MapFS{example: file})
}

// writeOCIArchive writes all the images. A Docker that keeps one architecture for a name loads only the local one.
func writeOCIArchive(archive string, tag name.Tag, all v1.ImageIndex, local v1.Image) error {
	folder, err := os.MkdirTemp("", "image")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	contents, layoutErr := ocilayout.Write(folder, empty.Index)
	forDocker, manifestErr := dockerManifest(tag, local)
	if err := errors.Join(layoutErr, manifestErr); err != nil {
		return err
	}
	names := map[string]string{
		"io.containerd.image.name":          strings.Replace(tag.Name(), name.DefaultRegistry, "docker.io", 1), // containerd's name for the default registry
		"org.opencontainers.image.ref.name": tag.TagStr(),
	}
	if err := errors.Join(contents.AppendIndex(all, ocilayout.WithAnnotations(names)), contents.WriteFile("manifest.json", forDocker, 0o644)); err != nil {
		return err
	}
	file, err := os.Create(archive)
	if err != nil {
		return err
	}
	packed := tar.NewWriter(file)
	return errors.Join(packed.AddFS(os.DirFS(folder)), packed.Close(), file.Close())
}

func dockerManifest(tag name.Tag, image v1.Image) ([]byte, error) {
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	blob := func(part v1.Descriptor) string { return path.Join("blobs", part.Digest.Algorithm, part.Digest.Hex) }
	entry := tarball.Descriptor{Config: blob(manifest.Config), RepoTags: []string{tag.String()}}
	for _, layer := range manifest.Layers {
		entry.Layers = append(entry.Layers, blob(layer))
	}
	return json.Marshal(tarball.Manifest{entry})
}
