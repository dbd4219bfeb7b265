# Makes the edits that ../nginx/nginx.conf asks for.
s/^user www-data/user nginx/
/upstream sale/,/}/s/127\.0\.0\.1/sale/
/upstream shop/,/}/s/127\.0\.0\.1/shop/
