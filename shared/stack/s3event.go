package stack

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"sluice/shared/inbox"
)

// S3Event announces new objects, from EventBridge or straight from S3.
type S3Event struct {
	// Detail is set by EventBridge.
	Detail *s3Location `json:"detail"`
	// Records are set by a direct notification, and Event by the test that S3 sends when one is configured.
	Records []struct {
		S3 s3Location `json:"s3"`
	}
	Event string
}

type s3Location struct {
	Bucket struct{ Name string }
	Object struct{ Key string }
}

// objects returns the files that the event may mean. One too many costs only a listing.
func (e S3Event) objects() ([]inbox.Object, error) {
	var objects []inbox.Object
	if e.Detail != nil {
		// AWS does not say whether EventBridge's keys are encoded.
		objects = append(objects, inbox.Object{Bucket: e.Detail.Bucket.Name, Key: e.Detail.Object.Key}, e.Detail.decoded())
	}
	for _, record := range e.Records {
		objects = append(objects, record.S3.decoded())
	}
	if e.Event != "s3:TestEvent" && (len(objects) == 0 || objects[0].Bucket == "") {
		return nil, errors.New("the event names no object: it must be S3's, from EventBridge or as a direct notification")
	}
	return slices.DeleteFunc(slices.Compact(objects), func(o inbox.Object) bool { return strings.HasSuffix(o.Key, "/") }), nil
}

// decoded reads the key as a form encodes it. A key that no form could give is left as it is.
func (p s3Location) decoded() inbox.Object {
	key, err := url.QueryUnescape(p.Object.Key)
	if err != nil {
		key = p.Object.Key
	}
	return inbox.Object{Bucket: p.Bucket.Name, Key: key}
}
