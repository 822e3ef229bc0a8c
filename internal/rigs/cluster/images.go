//go:build linux

package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// deliveryImage is the name of Kubeflow's image. Ours stands in for it, with the same command.
const deliveryImage = "ghcr.io/kubeflow/training-v1/kubectl-delivery:latest"

// buildImages writes the archives that each node imports.
func (l layout) buildImages(frameworks bool) error {
	if err := os.MkdirAll(l.images(""), 0o755); err != nil {
		return err
	}
	busybox, busyboxErr := l.busybox()
	kubectl, kubectlErr := program(l.path("kubectl/bin/kubectl"))
	additions, additionsErr := l.trainerAdditions(frameworks)
	if err := errors.Join(busyboxErr, kubectlErr, additionsErr); err != nil {
		return err
	}
	delivery := v1.Config{Entrypoint: []string{"/bin/sh", "-c"}, Cmd: []string{"cp /bin/kubectl /opt/kube/kubectl"}}
	return errors.Join(
		l.buildProgramImage("operator", "jobkit-operator:dev", l.images("operator.tar"), runtime.GOARCH),
		l.buildProgramImage("supervisor", "jobkit-supervisor:dev", l.images("supervisor.tar"), runtime.GOARCH),
		writeImage("pause:dev", l.images("pause.tar"), v1.Config{Entrypoint: []string{"/bin/sleep", "2147483647"}, User: "65535"}, busybox),
		writeImage("busybox:dev", l.images("busybox.tar"), v1.Config{Cmd: []string{"sh"}}, busybox),
		writeImage(deliveryImage, l.images("delivery.tar"), delivery, busybox, fstest.MapFS{"bin/kubectl": kubectl}),
		writeImage("trainer:dev", l.images("trainer.tar"), v1.Config{}, os.DirFS(l.path("debian/trainer")), additions),
	)
}

func (l layout) busybox() (fs.FS, error) {
	binary, err := exec.LookPath(l.path("debian/node/bin/busybox"))
	if err != nil {
		binary = l.path("debian/node/usr/bin/busybox") // where Debian 13 has it
	}
	file, readErr := program(binary)
	applets, listErr := output(binary, "--list")
	files := fstest.MapFS{"tmp": {Mode: fs.ModeDir | fs.ModeSticky | 0o777}}
	for applet := range strings.FieldsSeq(applets) {
		files["bin/"+applet] = link("busybox")
	}
	files["bin/busybox"] = file
	return files, errors.Join(readErr, listErr)
}

func program(path string) (*fstest.MapFile, error) {
	content, err := os.ReadFile(path)
	return &fstest.MapFile{Data: content, Mode: 0o755}, err
}

func link(target string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink | 0o777}
}

// writeImage writes an image as "docker save" would, with a layer for each file system.
func writeImage(image, archive string, config v1.Config, layers ...fs.FS) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return err
	}
	built, err := imageOf(runtime.GOARCH, config, layers...)
	if err != nil {
		return fmt.Errorf("packing %s: %w", image, err)
	}
	return tarball.WriteToFile(archive, tag, built)
}

func imageOf(architecture string, config v1.Config, layers ...fs.FS) (v1.Image, error) {
	config.Env = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}
	built, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	if err != nil {
		return nil, err
	}
	for _, files := range layers {
		layer, err := layerOf(files)
		if err != nil {
			return nil, err
		}
		if built, err = mutate.AppendLayers(built, layer); err != nil {
			return nil, err
		}
	}
	return built, nil
}

func layerOf(files fs.FS) (v1.Layer, error) {
	var content bytes.Buffer
	archive := tar.NewWriter(&content)
	if err := errors.Join(archive.AddFS(files), archive.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}
