package testbed

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	amqp "github.com/rabbitmq/amqp091-go"
)

// RabbitMQ is a broker with a port mapper of its own. Kill and Start restart the broker, with its data.
type RabbitMQ struct {
	Process
	mapper Process
}

// StartRabbitMQ starts Debian's RabbitMQ in dir, or the script that $TESTBED_RABBITMQ_SERVER names.
func StartRabbitMQ(dir string) (*RabbitMQ, error) {
	// The script on Debian's PATH switches to the system's own user and folders.
	path, err := Find(cmp.Or(os.Getenv("TESTBED_RABBITMQ_SERVER"), "/usr/lib/rabbitmq/bin/rabbitmq-server"))
	if err != nil {
		return nil, err
	}
	epmd, err := Find("epmd")
	if err != nil {
		return nil, err
	}
	r := &RabbitMQ{Process: Process{Path: path, Dir: dir, Port: FreePort()}, mapper: Process{Path: epmd, Dir: dir, Port: FreePort()}}
	r.mapper.Args = []string{"-address", "127.0.0.1", "-port", fmt.Sprint(r.mapper.Port)}
	files := map[string]string{
		"rabbitmq.conf":   fmt.Sprintf("listeners.tcp.1 = %s\nlog.console = true\nlog.file = false\ndisk_free_limit.absolute = 1MB\n", r.Addr()),
		"enabled_plugins": "[].\n",
		"inetrc":          "{host, {127,0,0,1}, [\"localhost\"]}.\n{lookup, [file]}.\n",
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return nil, err
		}
	}
	r.Env = []string{
		"HOME=" + dir, "RABBITMQ_NODENAME=rabbit@localhost", "RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "none"),
		"RABBITMQ_CONFIG_FILE=" + filepath.Join(dir, "rabbitmq.conf"), "RABBITMQ_ADVANCED_CONFIG_FILE=" + filepath.Join(dir, "none.config"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "enabled_plugins"), "ERL_INETRC=" + filepath.Join(dir, "inetrc"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir,
		fmt.Sprint("RABBITMQ_DIST_PORT=", FreePort()), fmt.Sprint("ERL_EPMD_PORT=", r.mapper.Port), "ERL_EPMD_ADDRESS=127.0.0.1",
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
		// Schedulers bound to cores would starve beside other work.
		"RABBITMQ_SCHEDULER_BIND_TYPE=u",
		// As under systemd, the script then becomes the server, so that a kill reaches it.
		"RUNNING_UNDER_SYSTEMD=true",
	}
	r.Ready = func() bool {
		connection, err := amqp.Dial(r.URL())
		return err == nil && connection.Close() == nil
	}
	if err := r.mapper.Start(); err != nil {
		return nil, err
	}
	if err := r.Start(); err != nil {
		r.mapper.Kill()
		return nil, err
	}
	return r, nil
}

// URL is the broker's amqp:// address, with the login of a new broker.
func (r *RabbitMQ) URL() string { return "amqp://guest:guest@" + r.Addr() + "/" }

// Stop ends the broker and its port mapper.
func (r *RabbitMQ) Stop() {
	r.Kill()
	r.mapper.Kill()
}

// On runs use on a channel of a new connection.
func (r *RabbitMQ) On(use func(*amqp.Channel) error) error {
	connection, err := amqp.Dial(r.URL())
	if err != nil {
		return err
	}
	defer connection.Close()
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	return use(channel)
}

// Bind declares a durable queue that takes all of a topic exchange's messages.
func (r *RabbitMQ) Bind(queue, exchange string) error {
	return r.On(func(channel *amqp.Channel) error {
		_, err := channel.QueueDeclare(queue, true, false, false, false, nil)
		return cmp.Or(err,
			channel.ExchangeDeclare(exchange, amqp.ExchangeTopic, true, false, false, false, nil),
			channel.QueueBind(queue, "#", exchange, false, nil))
	})
}

// Drain takes all the messages that are in a queue.
func (r *RabbitMQ) Drain(queue string, each func(amqp.Delivery)) error {
	return r.On(func(channel *amqp.Channel) error {
		state, err := channel.QueueDeclarePassive(queue, true, false, false, false, nil)
		if err != nil {
			return err
		}
		messages, err := channel.Consume(queue, "", true, false, false, false, nil)
		if err != nil {
			return err
		}
		for range state.Messages {
			message, open := <-messages
			if !open {
				return amqp.ErrClosed
			}
			each(message)
		}
		return nil
	})
}
