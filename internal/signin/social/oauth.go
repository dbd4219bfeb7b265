package social

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/oauth2"

	"flashmall/internal/account"
	"flashmall/internal/signin"
)

// weibo is the URL of Weibo's API. It offers no PKCE, and tells no email.
type weibo string

const weiboTokenPath = "/oauth2/access_token"

func (w weibo) terms(context.Context) (terms, error) {
	return terms{endpoint: oauth2.Endpoint{
		AuthURL: string(w) + "/oauth2/authorize", TokenURL: string(w) + weiboTokenPath, AuthStyle: oauth2.AuthStyleInParams,
	}}, nil
}

func (w weibo) identify(ctx context.Context, token *oauth2.Token, _ string) (account.Identity, error) {
	uid, _ := token.Extra("uid").(string)
	if uid == "" {
		return account.Identity{}, errors.New("the token came with no uid")
	}
	var user struct {
		Name string `json:"screen_name"`
	}
	// The name is only a label, and Weibo rations this call, so a login does not depend on it.
	_ = get(ctx, string(w)+"/2/users/show.json?uid="+url.QueryEscape(uid), "OAuth2 "+token.AccessToken, &user)
	return account.Identity{Subject: uid, Label: user.Name}, nil
}

// github is the URL of GitHub, or of a GitHub Enterprise Server.
type github string

func (g github) terms(context.Context) (terms, error) {
	return terms{scopes: []string{"user:email"}, pkce: true, endpoint: oauth2.Endpoint{
		AuthURL: string(g) + "/login/oauth/authorize", TokenURL: string(g) + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
	}}, nil
}

func (g github) identify(ctx context.Context, token *oauth2.Token, _ string) (account.Identity, error) {
	api, authorization := string(g)+"/api/v3", "Bearer "+token.AccessToken
	if g == "https://github.com" {
		api = "https://api.github.com"
	}
	var user struct {
		ID    int64
		Login string
	}
	if err := get(ctx, api+"/user", authorization, &user); err != nil {
		return account.Identity{}, err
	}
	if user.ID == 0 {
		return account.Identity{}, errors.New("the user has no id")
	}
	// A login can be given up, and taken by somebody else. The id cannot.
	person := account.Identity{Subject: strconv.FormatInt(user.ID, 10), Label: user.Login}
	var emails []struct {
		Email             string
		Primary, Verified bool
	}
	// A buyer may withhold the scope, and then has no email here.
	_ = get(ctx, api+"/user/emails?per_page=100", authorization, &emails)
	for _, email := range emails {
		if email.Primary && email.Verified {
			person.VerifiedEmail = email.Email
		}
	}
	return person, nil
}

func get(ctx context.Context, address, authorization string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", authorization)
	response, err := signin.Client(transport{}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", request.URL.Path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}

// transport bounds a provider's replies.
type transport struct{}

func (transport) RoundTrip(request *http.Request) (*http.Response, error) {
	const maxReply = 1 << 20
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
	// Weibo's token is JSON, but may be labelled text/plain, which package oauth2 would read as a form.
	if strings.HasSuffix(request.URL.Path, weiboTokenPath) {
		response.Header.Set("Content-Type", "application/json")
	}
	return response, nil
}
