//go:build e2e

// Command kubectl stands in for the real one inside the pods of package e2e. It
// hands its arguments to the test process.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
)

func main() {
	code, err := call(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "kubectl:", err)
		code = 1
	}
	os.Exit(code)
}

func call(args []string) (int, error) {
	body, err := json.Marshal(args)
	if err != nil {
		return 0, err
	}
	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", "/run/kube.sock")
	}}}
	response, err := client.Post("http://localhost/", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err := io.Copy(os.Stdout, response.Body); err != nil {
		return 0, err
	}
	return strconv.Atoi(response.Trailer.Get("Exit-Code"))
}
