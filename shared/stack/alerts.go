package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sns/types"

	"sluice/shared/internal/awscall"
	"sluice/shared/jobstore"
	"sluice/shared/ledger"
	"sluice/shared/notify"
	"sluice/shared/text"
)

func (p publisher) Alert(ctx context.Context, alert notify.Alert) error {
	ctx = context.WithoutCancel(ctx)
	alert.Owner = p.ownerOf(ctx, alert.Job)
	message := p.message(alert)
	p.log.Info("alert", "kind", alert.Kind, "job", alert.Job, "dataset", alert.Dataset, "run", alert.Run, "message", message)
	if p.alertTopic == "" {
		return nil
	}
	_, err := awscall.WithTimeout(ctx, notifyTimeout, p.topics.Publish, &sns.PublishInput{
		TopicArn:          &p.alertTopic,
		Subject:           new(p.subject(alert)),
		Message:           &message,
		MessageAttributes: attributes(alert),
	})
	return err
}

// ownerOf returns "" if the job cannot be read, since the alert must go out all the same.
func (p publisher) ownerOf(ctx context.Context, name string) string {
	if name == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	j, err := jobstore.Load(ctx, p.jobs, name)
	if err == nil {
		return j.Owner
	}
	if !errors.Is(err, jobstore.ErrNotFound) {
		p.log.Warn("the alert names no owner", "job", name, "error", err)
	}
	return ""
}

// attributes are what a subscription can filter on. SNS refuses an empty value, and control characters.
func attributes(alert notify.Alert) map[string]types.MessageAttributeValue {
	values := map[string]string{"kind": string(alert.Kind), "owner": alert.Owner, "job": alert.Job, "dataset": alert.Dataset}
	attributes := map[string]types.MessageAttributeValue{}
	for name, value := range values {
		if value != "" {
			attributes[name] = types.MessageAttributeValue{DataType: new("String"), StringValue: new(printable(value))}
		}
	}
	return attributes
}

var notPlainASCII = regexp.MustCompile(`[^ -~]`)

// subject keeps to what SNS takes: one line of under 100 characters.
func (p publisher) subject(alert notify.Alert) string {
	const longest = 99
	subject := notPlainASCII.ReplaceAllString(fmt.Sprintf("Sluice %s: %s: %s", p.stack, alert.Kind, cmp.Or(alert.Dataset, alert.Job)), "?")
	if len(subject) > longest {
		return subject[:longest-3] + "..."
	}
	return subject
}

// message quotes the cause and escapes what cannot be printed, so that no file's text passes for a command of ours.
func (p publisher) message(alert notify.Alert) string {
	var body strings.Builder
	for _, fact := range [][2]string{
		{"Trouble", string(alert.Kind)}, {"Stack", p.stack}, {"Job", alert.Job}, {"Owner", alert.Owner},
		{"Dataset", alert.Dataset}, {"File", alert.File}, {"Run", alert.Run},
	} {
		if fact[1] != "" {
			fmt.Fprintf(&body, "%s: %s\n", fact[0], printable(fact[1]))
		}
	}
	body.WriteString("\nCause:\n")
	for line := range strings.SplitSeq(ledger.Clip(alert.Cause), "\n") {
		fmt.Fprintf(&body, "> %s\n", printable(line))
	}
	for _, step := range alert.Next {
		fmt.Fprintf(&body, "\nTo %s:\n    %s\n", step.Purpose, printable(step.Command("--stack", p.stack, "--region", p.region)))
	}
	return body.String()
}

func printable(line string) string {
	return text.Escape(line, func(r rune) bool { return !strconv.IsGraphic(r) })
}
