package awstest

import (
	"bufio"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

var motoAddress = regexp.MustCompile(`Running on (http://127\.0\.0\.1:\d+)`)

// startMoto starts a moto_server of the test's own, on a port that the system picks.
func startMoto(t testing.TB) http.Handler {
	t.Helper()
	moto := exec.CommandContext(t.Context(), "moto_server", "--host", "127.0.0.1", "--port", "0")
	moto.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true", "AWS_ACCESS_KEY_ID="+AccessKey, "AWS_SECRET_ACCESS_KEY="+secretKey)
	output, err := moto.StderrPipe()
	if err == nil {
		err = moto.Start()
	}
	if err != nil {
		t.Fatalf("SLUICE_TEST_OUTSIDE=1 needs moto_server on the PATH: %v", err)
	}
	t.Cleanup(func() { _ = moto.Wait() }) // the end of the test's context has killed it
	defer time.AfterFunc(time.Minute, func() { _ = moto.Process.Kill() }).Stop()

	var said string
	for lines := bufio.NewScanner(output); lines.Scan(); said += lines.Text() + "\n" {
		address := motoAddress.FindStringSubmatch(lines.Text())
		if address != nil {
			go io.Copy(io.Discard, output) //nolint:errcheck // only keeps the pipe from filling
			return proxyTo(address[1])
		}
	}
	t.Fatalf("moto_server did not start:\n%s", said)
	return nil
}

func proxyTo(address string) http.Handler {
	target, _ := url.Parse(address) // a listener's own address
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{MaxIdleConnsPerHost: 256, DisableCompression: true}
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return proxy
}
