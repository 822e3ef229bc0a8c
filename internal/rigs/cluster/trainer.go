//go:build linux

package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing/fstest"
)

// trainerAdditions completes Debian's Open MPI and OpenSSH, which were only unpacked, to an
// image. It adds the tests' programs under /opt. With frameworks, those in C are built for
// each MPI in the cache, whose folder a pod mounts.
func (l layout) trainerAdditions(frameworks bool) (fs.FS, error) {
	text := func(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content), Mode: 0o644} }
	files := fstest.MapFS{
		"etc/passwd":          text("root:*:0:0::/root:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\nmpiuser:*:4321:4321::/home/mpiuser:/bin/sh\n"),
		"etc/group":           text("root:*:0:\nmpiuser:*:4321:\n"),
		"etc/nsswitch.conf":   text("passwd: files\ngroup: files\nhosts: files dns\n"),
		"etc/ssh/sshd_config": text("UsePAM no\n"),
		"usr/bin/mpirun":      link("orterun"),
		"usr/bin/awk":         link("mawk"),
		"home/mpiuser":        {Mode: fs.ModeDir | 0o777},
		// The frameworks are mounted at their path in the cache, which is usually in here.
		"root": {Mode: fs.ModeDir | 0o755},
	}
	testdata, err := inRepository("internal/rigs/e2e/testdata")
	if err != nil {
		return nil, err
	}
	scripts, err := filepath.Glob(filepath.Join(testdata, "*.py"))
	for _, script := range scripts {
		file, readErr := program(script)
		files["opt/"+filepath.Base(script)] = file
		err = errors.Join(err, readErr)
	}

	for mpi, flags := range l.compilerFlags(frameworks) {
		for _, name := range []string{"allreduce", "resume"} {
			binary := l.path("cluster", name+"-"+mpi)
			_, buildErr := output("gcc", append([]string{"-o", binary, filepath.Join(testdata, name+".c"), "-Wl,--allow-shlib-undefined"}, flags...)...)
			file, readErr := program(binary)
			files["opt/"+name+"-"+mpi] = file
			err = errors.Join(err, buildErr, readErr, os.Remove(binary))
		}
	}
	return files, err
}

// compilerFlags say where each MPI has its header and its library.
func (l layout) compilerFlags(frameworks bool) map[string][]string {
	const libraries = "usr/lib/x86_64-linux-gnu"
	flags := map[string][]string{
		"debian": {"-I" + l.path("debian/node", libraries, "openmpi/include"), l.path("debian/trainer", libraries, "libmpi.so.40")},
	}
	if !frameworks {
		return flags
	}
	conda := func(headers, mpi, library string) []string {
		folder := l.path("frameworks", mpi, "lib")
		return []string{"-I" + l.path("frameworks", headers, "include"), filepath.Join(folder, library), "-Wl,-rpath," + folder}
	}
	flags["openmpi"] = conda("openmpi", "openmpi", "libmpi.so")
	flags["openmpi3"] = conda("openmpi3", "openmpi3", "libmpi.so")
	flags["mpich"] = conda("mpich", "mpich", "libmpi.so")
	// Intel's package has no header, and shares MPICH's binary interface.
	flags["impi_rt"] = conda("mpich", "impi_rt", "libmpi.so.12")
	return flags
}
