package stack

import (
	"log/slog"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"sluice/shared/jobstore"
)

// notifyTimeout is the most that an event or an alert may delay an import.
const notifyTimeout = 3 * time.Second

// publisher tells other systems of runs through EventBridge, and people of trouble through SNS.
type publisher struct {
	stack, region string
	// alertTopic is empty if the stack has none.
	alertTopic string
	jobs       jobstore.Reader
	log        *slog.Logger
	events     *eventbridge.Client
	topics     *sns.Client
}

func (d deployment) publisher(jobs jobstore.Reader, log *slog.Logger) publisher {
	return publisher{
		stack:      d.name,
		region:     d.config.Region,
		alertTopic: d.alertTopic,
		jobs:       jobs,
		log:        log,
		events:     eventbridge.NewFromConfig(d.config),
		topics:     sns.NewFromConfig(d.config),
	}
}
