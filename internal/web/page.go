package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-fleet/pennant/internal/fleetview"
)

const (
	// pageTimeout bounds what a page reads beyond the Snapshot.
	pageTimeout = 2 * time.Minute
	// pageLife is how long a page stands while the fleet does not change, since Leases and Assignments are not watched.
	pageLife = 30 * time.Second
)

// request is what a page is made from, and what its template gets.
type request struct {
	*fleetview.Snapshot
	Link  fleetview.Link
	Hub   string
	Query url.Values

	// Title, Section and Still are for the page to set. A Still page does not update itself.
	Title, Section string
	Still          bool
	// Page is the page's own data, and Problem what kept it from being whole.
	Page    any
	Problem string
	// ETag is empty if the page may change while the fleet does not.
	ETag string

	http *http.Request
}

// pageFunc returns a page's data. With an error it may return a part, or else nil.
type pageFunc func(*request) (any, error)

// userError is a fault of the request.
type userError struct {
	status  int
	message string
}

func (e *userError) Error() string { return e.message }

func notFound(format string, args ...any) error {
	return &userError{http.StatusNotFound, fmt.Sprintf(format, args...)}
}

func forbidden(format string, args ...any) error {
	return &userError{http.StatusForbidden, fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return &userError{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

func (d *Dashboard) serve(templateName string, build pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		q := &request{Hub: d.options.Hub, Query: r.URL.Query(), Title: "Not found", http: r.WithContext(ctx)}
		q.Snapshot, q.Link = d.live.Now()
		q.ETag = fmt.Sprintf(`"%s-%d-%d"`, d.run, q.Link.Version, time.Now().Truncate(pageLife).Unix())
		if r.Header.Get("If-None-Match") == q.ETag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		var err error
		name, status := templateName, http.StatusOK
		if q.Page, err = build(q); err != nil {
			q.Problem, status = err.Error(), statusOf(err)
		}
		if q.Page == nil {
			name = "problem"
		}
		if q.Still || status == http.StatusBadGateway {
			q.ETag = ""
		} else {
			w.Header().Set("ETag", q.ETag)
		}
		var page bytes.Buffer
		if err := d.templates.ExecuteTemplate(&page, name+".html", q); err != nil {
			http.Error(w, "Cannot render the page: "+err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(spellOutInvisible(page.Bytes()))
	}
}

func statusOf(err error) int {
	if fault, isUsers := errors.AsType[*userError](err); isUsers {
		return fault.status
	} else if apierrors.IsForbidden(err) {
		return http.StatusForbidden
	}
	return http.StatusBadGateway
}

// spellOutInvisible keeps a cluster's text from hiding or reordering what stands around it.
func spellOutInvisible(page []byte) []byte {
	invisible := func(r rune) bool {
		return (unicode.IsControl(r) && r != '\n' && r != '\t') || (r > unicode.MaxASCII && unicode.Is(unicode.Cf, r))
	}
	if !bytes.ContainsFunc(page, invisible) {
		return page
	}
	var out bytes.Buffer
	for _, r := range string(page) {
		if invisible(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.Bytes()
}

func (q *request) context() context.Context { return q.http.Context() }

func (q *request) selector() (labels.Selector, error) {
	selector, err := labels.Parse(q.Query.Get("selector"))
	if err != nil {
		return nil, badRequest("That is not a label selector: %v. Write it as for kubectl -l, such as env=prod,region in (eu,us).", err)
	}
	return selector, nil
}

// With returns this page's address with a parameter set or, if empty, removed. Any other change starts at the first page.
func (q *request) With(key, value string) string {
	query := url.Values{}
	for name := range q.Query {
		if name != key && name != "page" && q.Query.Get(name) != "" {
			query.Set(name, q.Query.Get(name))
		}
	}
	if value != "" {
		query.Set(key, value)
	}
	return (&url.URL{Path: q.http.URL.Path, RawQuery: query.Encode()}).String()
}

// pager is one page of a list.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// paged shows the last page for any beyond it, since lists shrink while they are looked at.
func paged[T any](q *request, items []T, size int) ([]T, pager) {
	last := max(1, (len(items)+size-1)/size)
	number, _ := strconv.Atoi(q.Query.Get("page"))
	number = min(max(number, 1), last)
	p := pager{First: (number-1)*size + 1, Last: min(number*size, len(items)), Total: len(items)}
	if number > 1 {
		p.Previous = q.With("page", strconv.Itoa(number-1))
	}
	if number < last {
		p.Next = q.With("page", strconv.Itoa(number+1))
	}
	return items[p.First-1 : p.Last], p
}
