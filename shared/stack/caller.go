package stack

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/sts"

	"sluice/shared/internal/awscall"
)

// Caller names who gives a command: the ARN of the AWS caller, or the local user
// for the embedded store and when STS does not answer. Asking STS needs no permission.
func (b *Backend) Caller(ctx context.Context) string {
	if b.identity != nil {
		identity, err := awscall.WithTimeout(ctx, 5*time.Second, b.identity.GetCallerIdentity, &sts.GetCallerIdentityInput{})
		if err == nil && identity.Arn != nil {
			return *identity.Arn
		}
	}
	local, err := user.Current()
	if err != nil {
		return fmt.Sprint("user ", os.Getuid())
	}
	return local.Username
}
