package s3

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"sluice/internal/awstest"
	"sluice/internal/sourcetest"
	"sluice/shared/job"
	"sluice/shared/source"
)

func TestAnArchivedObjectSaysToRestoreIt(t *testing.T) {
	b, s, file := withFile(t, awstest.Start(t), "a")
	b.on(t, "GetObject", refuse(http.StatusForbidden, "InvalidObjectState"))
	_, err := sourcetest.Read(t, s, file)
	wantError(t, err, "restore it in S3 and retry it, or upload it again")
	if !errors.Is(err, source.ErrUnreadable) || status(err) != 0 {
		t.Errorf("Fetch: %v; want ErrUnreadable, and no advice on permissions", err)
	}
}

func TestOnlyAnArchivedObjectHasAStorageClass(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	s := b.open(t)
	b.on(t, "ListObjectsV2", func(_ awstest.Call, w http.ResponseWriter, r *http.Request, _ http.Handler) {
		restored := ""
		if r.Header.Get("X-Amz-Optional-Object-Attributes") == "RestoreStatus" {
			restored = "<RestoreStatus><RestoreExpiryDate>2999-01-01T00:00:00Z</RestoreExpiryDate></RestoreStatus>"
		}
		fmt.Fprintf(w, `<ListBucketResult>
			<Contents><Key>instant</Key><StorageClass>GLACIER_IR</StorageClass></Contents>
			<Contents><Key>deep</Key><StorageClass>DEEP_ARCHIVE</StorageClass></Contents>
			<Contents><Key>restored</Key><StorageClass>GLACIER</StorageClass>%s</Contents></ListBucketResult>`, restored)
	})
	listed, err := s.List(t.Context(), "")
	must(t, err)
	got := files{}
	for _, file := range listed {
		got[file.Path] = file.StorageClass
	}
	if len(listed) != 3 || !maps.Equal(got, files{"instant": "", "deep": "DEEP_ARCHIVE", "restored": ""}) {
		t.Errorf("listed %v", listed)
	}
}

func TestAStoreWhoseHeadersRoundTimesUp(t *testing.T) {
	b, s, file := withFile(t, awstest.Start(t), "a")
	roundUp := func(_ awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Set("Last-Modified", file.Modified.Add(time.Second).Format(http.TimeFormat))
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes())
	}
	b.on(t, "GetObject", roundUp)
	b.on(t, "HeadObject", roundUp)
	sourcetest.WantContent(t, s, file, "a")
	must(t, s.Move(t.Context(), file, "done"))
	sourcetest.WantFiles(t, b, files{"done/a.csv": "a"})
}

func TestAStoreThatRewritesAcceptEncoding(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.Put(t, "a.csv", "a")
	s, err := b.tryOpen(t, job.Credentials{Endpoint: b.URL}, job.Secrets{})
	must(t, err)
	b.on(t, "", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.Header.Get("Authorization"), "accept-encoding") || r.Header.Get("Accept-Encoding") != "identity" {
			call.Refuse(w, http.StatusForbidden, "SignatureDoesNotMatch")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	file := sourcetest.Only(t, s, "")
	sourcetest.WantContent(t, s, file, "a")
	must(t, s.Move(t.Context(), file, "done"))
}

func TestAMoveNeedsNoRightToAnnotations(t *testing.T) {
	b, s, file := withFile(t, awstest.Start(t), "a")
	b.on(t, "CopyObject", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("X-Amz-Object-Annotation-Directive") != "EXCLUDE" {
			call.Refuse(w, http.StatusForbidden, "AccessDenied")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	must(t, s.Move(t.Context(), file, "done"))
}

func TestARoleThatDemandsAnExternalID(t *testing.T) {
	b := newBucket(t, awstest.Start(t))
	b.on(t, "AssumeRole", func(call awstest.Call, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !strings.Contains(string(call.Body), "ExternalId=customer-7") {
			call.Refuse(w, http.StatusForbidden, "AccessDenied")
		} else {
			next.ServeHTTP(w, r)
		}
	})
	_, err := b.tryOpen(t, job.Credentials{RoleARN: role}, job.Secrets{})
	wantError(t, err, "external_id")
	_, err = b.tryOpen(t, job.Credentials{RoleARN: role, ExternalID: "customer-7"}, job.Secrets{})
	must(t, err)
}
