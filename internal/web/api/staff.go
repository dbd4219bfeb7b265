package api

import (
	"context"
	"net/http"

	"flashmall/internal/catalog"
	"flashmall/internal/db"
	"flashmall/internal/id"
	"flashmall/internal/staff"
	"flashmall/internal/web/caller"
)

func (a *API) staffRoutes() {
	const tag = "Staff"
	public, anyStaff, operators := a.as(caller.Public, tag), a.as(caller.Staff, tag), a.as(caller.Operators, tag)
	route(public, "POST /staff/first-operator", http.StatusCreated, "Add the first operator, with the token that the server printed", a.addFirstOperator)
	route(public, "POST /staff/login", http.StatusOK, "Log in as a member of staff",
		func(ctx context.Context, in *body[staffCredentials]) (staff.Login, error) {
			return staffSignIn(ctx)(a.shop.StaffLogIn(ctx, caller.From(ctx).Address, in.Body.Email, in.Body.Password))
		})
	action(anyStaff, "POST /logout", "Log out; the session is dead", a.staffLogOut)
	route(anyStaff, "GET /me", http.StatusOK, "Read who is calling", a.staffMe)
	route(anyStaff, "POST /me/password", http.StatusOK, "Change one's own password; all earlier sessions are dead",
		func(ctx context.Context, in *body[staffPasswordChange]) (staff.Login, error) {
			return staffSignIn(ctx)(a.shop.ChangeStaffPassword(ctx, caller.From(ctx).Staff, in.Body.Current, in.Body.New))
		})

	route(operators, "POST /staff", http.StatusCreated, "Add a member of staff",
		func(ctx context.Context, in *body[newMember]) (staff.Member, error) {
			return a.shop.Staff.Add(ctx, in.Body.Person, in.Body.Grant)
		})
	route(operators, "GET /staff", http.StatusOK, "List the staff",
		func(_ context.Context, in *memberQuery) (List[staff.Member], error) {
			return listed(a.shop.Staff.Members(in.Text, staff.Grant{Role: in.Role, Merchant: in.Merchant.id}, in.page()), nil)
		})
	route(operators, "PATCH /staff/{id}", http.StatusOK, "Change or disable a member of staff, or set their password", a.editMember)

	route(operators, "POST /api-keys", http.StatusCreated, "Make an API key",
		func(ctx context.Context, in *body[newAPIKey]) (staff.NewKey, error) {
			return a.shop.Staff.AddKey(ctx, caller.From(ctx).Staff, in.Body.Name, in.Body.Grant)
		})
	route(operators, "GET /api-keys", http.StatusOK, "List the API keys",
		func(ctx context.Context, in *Paging) (List[staff.Key], error) {
			return listed(a.shop.Staff.Keys(ctx, in.page()))
		})
	action(operators, "DELETE /api-keys/{id}", "Revoke an API key",
		func(ctx context.Context, in *Ref[staff.ID]) error { return a.shop.Staff.RevokeKey(ctx, in.ID()) })
	a.changeRoutes()
	a.settingRoutes()
}

// scopeOf is the merchant to whose things a handler must keep, or zero for all.
func scopeOf(ctx context.Context) id.Merchant { return caller.From(ctx).Scope() }

type staffCredentials struct {
	Email    string `json:"email" maxLength:"254"`
	Password string `json:"password"`
}

type staffPasswordChange struct {
	Current string `json:"current_password"`
	New     string `json:"new_password" doc:"From 8 to 256 characters."`
}

// staffSignIn is the last step of every way in.
func staffSignIn(ctx context.Context) func(staff.Login, error) (staff.Login, error) {
	return func(login staff.Login, err error) (staff.Login, error) {
		if err == nil {
			caller.From(ctx).SetStaffCookie(login.Token)
		}
		return login, err
	}
}

func (a *API) staffLogOut(ctx context.Context, _ *struct{}) error {
	visit := caller.From(ctx)
	err := a.shop.Staff.LogOut(ctx, visit.Staff)
	if err == nil {
		visit.SetStaffCookie("")
	}
	return err
}

type firstOperator struct {
	Token string `json:"token" doc:"What follows the # in the link."`
	staff.Person
}

func (a *API) addFirstOperator(ctx context.Context, in *body[firstOperator]) (staff.Login, error) {
	login, err := staffSignIn(ctx)(a.shop.Staff.AddFirst(ctx, in.Body.Token, in.Body.Person))
	if err != nil {
		return login, err
	}
	return login, a.shop.Staff.Record(ctx, &staff.Change{
		Actor: *login.Actor(), Address: caller.From(ctx).Address.String(), Area: "staff", Route: "POST /staff/first-operator",
		Summary: "Add the first operator", Target: login.ID.String(), Status: http.StatusCreated,
	})
}

type staffMe struct {
	staff.Actor
	DisplayName  string `json:"display_name,omitempty"`
	MerchantName string `json:"merchant_name,omitempty"`
}

func (a *API) staffMe(ctx context.Context, _ *struct{}) (staffMe, error) {
	who := caller.From(ctx).Staff
	answer := staffMe{Actor: *who, DisplayName: a.shop.Staff.Member(who.ID).Name}
	if who.Merchant == 0 {
		return answer, nil
	}
	merchant, err := db.First(catalog.Merchants(ctx, a.shop.DB, scopeOf(ctx)))
	answer.MerchantName = merchant.Name
	return answer, err
}

type newMember struct {
	staff.Person
	staff.Grant
}

type memberQuery struct {
	Paging
	Text     string               `query:"q" maxLength:"254" doc:"Part of an email or a name."`
	Role     staff.Role           `query:"role" enum:"operator,support,merchant"`
	Merchant QueryID[id.Merchant] `query:"merchant_id"`
}

type memberChange struct {
	Name     *string     `json:"name,omitempty"`
	Role     staff.Role  `json:"role,omitempty" enum:"operator,support,merchant"`
	Merchant id.Merchant `json:"merchant_id,omitzero" doc:"Goes with role."`
	Disabled *bool       `json:"disabled,omitempty" doc:"True ends their sessions."`
	Password *string     `json:"password,omitempty" doc:"Ends their sessions."`
}

func (a *API) editMember(ctx context.Context, in *refBody[staff.ID, memberChange]) (staff.Member, error) {
	edit := staff.Edit{Name: in.Body.Name, Disabled: in.Body.Disabled, Password: in.Body.Password}
	if grant := (staff.Grant{Role: in.Body.Role, Merchant: in.Body.Merchant}); grant != (staff.Grant{}) {
		edit.Grant = &grant
	}
	return a.shop.Staff.Edit(ctx, in.ID(), edit)
}

type newAPIKey struct {
	Name string `json:"name" doc:"What it is for."`
	staff.Grant
}
