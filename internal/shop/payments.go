package shop

import (
	"errors"
	"fmt"

	"flashmall/internal/payment"
)

func (s *Settings) checkPayments() error {
	for _, name := range s.Payments {
		switch {
		case name != payment.SandboxName && name != payment.AlipayName:
			return fmt.Errorf("--payments: there is no provider %q", name)
		case name == payment.AlipayName && s.PublicURL == "":
			return errors.New("--payments alipay needs --public-url, which is where Alipay sends its notifications")
		}
	}
	return nil
}

func (s *Shop) openProviders() (payment.Providers, error) {
	providers := payment.Providers{}
	for _, name := range s.Settings.Payments {
		var err error
		if name == payment.SandboxName {
			s.Sandbox = payment.NewSandbox(s.Secret)
			providers[name] = s.Sandbox
		} else if providers[name], err = payment.NewAlipay(s.Settings.Alipay, s.Now); err != nil {
			return nil, err
		}
	}
	return providers, nil
}
