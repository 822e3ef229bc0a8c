apiVersion: v1
kind: Config
current-context: cluster
contexts:
- name: cluster
  context: {cluster: cluster, user: "{{.Name}}"}
clusters:
- name: cluster
  cluster: {server: "https://{{.Server}}", certificate-authority: "{{.State}}/ca.crt"}
users:
- name: "{{.Name}}"
  user: {client-certificate: "{{.State}}/{{.Name}}.crt", client-key: "{{.State}}/{{.Name}}.key"}
