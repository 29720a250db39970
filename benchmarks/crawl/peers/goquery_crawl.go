// A crawler in Go, with net/http and goquery. It keeps nothing durable, and selectors are compiled once.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"log"
	"net/http"
	"net/url"
	"os"
	"runtime/debug"
	"sync"

	"github.com/PuerkitoBio/goquery"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html/charset"
)

const requestsPerHost = 4

type attachment struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

type notice struct {
	URL         string       `json:"url"`
	Title       string       `json:"title"`
	Published   string       `json:"published"`
	Body        string       `json:"body"`
	BodyHTML    string       `json:"body_html"`
	Attachments []attachment `json:"attachments"`
}

var (
	nextLink = cascadia.MustCompile("a.next")
	rows     = cascadia.MustCompile("ul.list li")
	links    = cascadia.MustCompile("a")
	date     = cascadia.MustCompile("span.date")
	content  = cascadia.MustCompile("div.content")

	client     = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: requestsPerHost}}
	output     *bufio.Writer
	outputLock sync.Mutex
	seen       sync.Map
	unfinished sync.WaitGroup
)

// host has a slot for each request that may be under way.
type host chan struct{}

func (slots host) visit(address *url.URL, read func(*goquery.Document)) {
	if _, isSeen := seen.LoadOrStore(address.String(), true); isSeen {
		return
	}
	unfinished.Add(1)
	go func() {
		defer unfinished.Done()
		slots <- struct{}{}
		defer func() { <-slots }()
		read(fetch(address))
	}()
}

func (slots host) visitList(address *url.URL) {
	slots.visit(address, func(page *goquery.Document) {
		if next := page.FindMatcher(nextLink); next.Length() > 0 {
			slots.visitList(target(address, next))
		}
		page.FindMatcher(rows).Each(func(_ int, row *goquery.Selection) {
			link := row.FindMatcher(links)
			slots.visitNotice(target(address, link), link.AttrOr("title", ""), row.FindMatcher(date).Text())
		})
	})
}

func (slots host) visitNotice(address *url.URL, title, published string) {
	slots.visit(address, func(page *goquery.Document) {
		body := page.FindMatcher(content).First()
		record := notice{address.String(), title, published, body.Text(), must(goquery.OuterHtml(body)), []attachment{}}
		body.FindMatcher(links).Each(func(_ int, link *goquery.Selection) {
			record.Attachments = append(record.Attachments, attachment{link.Text(), target(address, link).String()})
		})
		write(record)
	})
}

func fetch(address *url.URL) *goquery.Document {
	response := must(client.Get(address.String()))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		log.Fatalf("%s: %s", address, response.Status)
	}
	var buffer bytes.Buffer
	buffer.Grow(int(response.ContentLength) + bytes.MinRead)
	must(buffer.ReadFrom(response.Body))
	page := buffer.Bytes()
	if encoding, name, _ := charset.DetermineEncoding(page, response.Header.Get("Content-Type")); name != "utf-8" {
		page = must(encoding.NewDecoder().Bytes(page))
	}
	return must(goquery.NewDocumentFromReader(bytes.NewReader(page)))
}

func target(base *url.URL, link *goquery.Selection) *url.URL {
	return must(base.Parse(link.AttrOr("href", "")))
}

func write(record notice) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	check(encoder.Encode(record))
	outputLock.Lock()
	defer outputLock.Unlock()
	must(line.WriteTo(output))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	debug.SetGCPercent(400) // the heap is small, so by default it would be collected every few pages
	file := must(os.Create("notices.jsonl"))
	output = bufio.NewWriterSize(file, 1<<20)
	for _, address := range os.Args[1:] {
		make(host, requestsPerHost).visitList(must(url.Parse(address)))
	}
	unfinished.Wait()
	check(output.Flush())
	check(file.Close())
}
