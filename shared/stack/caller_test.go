package stack

import (
	"fmt"
	"net/http"
	"os/user"
	"testing"

	"sluice/internal/awstest"
)

func TestTheCallerIsTheARNOrElseTheLocalUser(t *testing.T) {
	const arn = "arn:aws:sts::123456789012:assumed-role/operator/ann"
	server := startAWS(t)
	local, err := user.Current()
	check(t, err)
	backend := deployment{config: server.Config, name: "s"}.backend(Options{})

	remove := server.Intercept(func(_ awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		fmt.Fprintf(w, "<GetCallerIdentityResponse><GetCallerIdentityResult><Arn>%s</Arn></GetCallerIdentityResult></GetCallerIdentityResponse>", arn)
	})
	answered := backend.Caller(t.Context())
	remove()
	server.Intercept(func(call awstest.Call, w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		call.Refuse(w, http.StatusForbidden, "AccessDenied")
	})
	denied := backend.Caller(t.Context())
	embedded := new(Backend).Caller(t.Context())
	if answered != arn || denied != local.Username || embedded != local.Username {
		t.Errorf("the caller is %q, without STS %q, and for the embedded store %q", answered, denied, embedded)
	}
}
